// Max pooling over a rule book. A winner is the tap that gave a value, or GROUND for an empty one.

#include "nn/sparse/features.cl"

#define GROUND 0xffff

#define WINNERS_AT(row, column) winners[(size_t)(row) * STRIPS(columns) + (column) / STRIP]

// A bit for each of the next 32 taps that reads a site. Looping over these spares a CPU a guess at each tap.
INLINE uint filled_taps(__global const int* slots, uint count) {
    uint bits = 0;
    uint tap = 0;
    count = LESSER(count, 32u);
    for (; tap + 8 <= count; tap += 8) bits |= mask_bits(vload8(0, slots + tap) >= 0) << tap;
    for (; tap < count; ++tap) bits |= (uint)(slots[tap] >= 0) << tap;
    return bits;
}

INLINE uint lowest_bit(uint bits) {
    return popcount(~bits & (bits - 1));
}

// The ground state, if there is one, gives the row past the table. `winners` may be null.
__kernel void pool_maximum(__global const int* table, uint table_rows, uint taps, MATRIX(in), MATRIX(ground),
                           __global ushort16* winners, uint rows, uint columns, MATRIX(out)) {
    TAKE_STRIP(rows, columns);
    float16 best = 0;
    int16 winner = GROUND;
    uint first_empty = row < table_rows ? taps : 0;
    for (uint first = 0; first < taps && row < table_rows; first += 32) {
        __global const int* slots = table + (size_t)row * taps + first;
        uint bits = filled_taps(slots, taps - first);
        if (~bits != 0) first_empty = min(first_empty, first + lowest_bit(~bits));
        for (; bits != 0; bits &= bits - 1) {
            const uint tap = lowest_bit(bits);
            const float16 values = STRIP_AT(in, slots[tap], column);
            const int16 wins = (values > best) | (winner == GROUND);
            best = wins ? values : best;
            winner = wins ? (int16)(first + tap) : winner;
        }
    }
    if (ground && first_empty < taps) {
        const float16 values = STRIP_AT(ground, 0, column);
        const int16 wins = (values > best) | (winner == GROUND) | ((values == best) & (winner > (int)first_empty));
        best = wins ? values : best;
        winner = wins ? (int16)GROUND : winner;
    }
    STRIP_AT(out, row, column) = best;
    if (winners) WINNERS_AT(row, column) = convert_ushort16(winner);
}

#define GRADIENT_IF_WON(tap, row) \
    (convert_int16(WINNERS_AT(row, column)) == (int)(tap) ? STRIP_AT(gradient, row, column) : (float16)0)

// Each input gathers from the outputs that it won, by the inverse table.
__kernel void unpool(__global const int* table, uint taps, __global const ushort16* winners, MATRIX(gradient),
                     uint rows, uint columns, MATRIX(out)) {
    TAKE_STRIP(rows, columns);
    float16 sum = 0;
    for (uint first = 0; first < taps; first += 32) {
        __global const int* slots = table + (size_t)row * taps + first;
        for (uint bits = filled_taps(slots, taps - first); bits != 0; bits &= bits - 1) {
            const uint tap = lowest_bit(bits);
            sum += GRADIENT_IF_WON(first + tap, slots[tap]);
        }
    }
    STRIP_AT(out, row, column) = sum;
}

// Each block of outputs gives a row: the part of the ground state's gradient that comes from it.
__kernel void unpool_ground(__global const ushort16* winners, MATRIX(gradient), uint gradient_rows,
                            uint block_rows, uint rows, uint columns, MATRIX(out)) {
    TAKE_STRIP(rows, columns);
    float16 sum = 0;
    for (uint i = row * block_rows; i < min(gradient_rows, (row + 1) * block_rows); ++i) {
        sum += GRADIENT_IF_WON(GROUND, i);
    }
    STRIP_AT(out, row, column) = sum;
}
