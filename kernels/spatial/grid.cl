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
