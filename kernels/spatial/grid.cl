// From coordinates to the bits of a space-filling curve.

#include "common/lanes.cl"

// The cell along one axis, from 0 to `last`. NaN gives 0.
INLINE ints grid_cell(floats coordinate, floats corner, floats cells_per_unit, float last) {
    const floats cell = (coordinate - corner) * cells_per_unit;
    const floats above_zero = cell > 0.0f ? cell : (floats)0.0f;
    return to_ints(above_zero < last ? above_zero : (floats)last);
}

// Moves bit i of the low 10 bits to bit 3i.
INLINE ints spread_bits(ints value) {
    value &= 0x3ff;
    value = (value | value << 16) & 0x030000ff;
    value = (value | value << 8) & 0x0300f00f;
    value = (value | value << 4) & 0x030c30c3;
    return (value | value << 2) & 0x09249249;
}

// Interleaves 10 bits of each axis, from bit `shift` up, with x lowest.
INLINE ints interleave(ints x, ints y, ints z, int shift) {
    return spread_bits(x >> shift) | spread_bits(y >> shift) << 1 | spread_bits(z >> shift) << 2;
}

// Where `axis` has `bit` set, mirrors the lower bits of `x`; elsewhere swaps the lower bits of the two.
INLINE void turn(ints* x, ints* axis, int bit) {
    const ints is_set = (*axis & bit) != 0;
    const ints swapped = is_set ? (ints)0 : (*x ^ *axis) & (bit - 1);
    *axis ^= swapped;
    *x ^= is_set ? (ints)(bit - 1) : swapped;
}

// Turns a cell into the numbers whose interleaved bits are its place on the curve (Skilling's method).
INLINE void hilbert(ints* x, ints* y, ints* z, uint bits) {
    for (int bit = 1 << (bits - 1); bit > 1; bit >>= 1) {
        *x ^= (*x & bit) != 0 ? (ints)(bit - 1) : (ints)0;
        turn(x, y, bit);
        turn(x, z, bit);
    }
    *y ^= *x;
    *z ^= *y;
    ints parity = *z >> 1;
    UNROLL for (int shift = 1; shift < 32; shift *= 2) parity ^= parity >> shift;
    *x ^= parity, *y ^= parity, *z ^= parity;
}

// Rearranges a cell so that `interleave` gives its place on the Hilbert curve, or else on Morton's.
INLINE void follow_curve(ints* x, ints* y, ints* z, uint bits, bool is_hilbert) {
    if (!is_hilbert) return;
    hilbert(x, y, z, bits);
    const ints highest = *x;
    *x = *z, *z = highest;
}
