// Max pooling over a rule book. A winner is the tap that gave a value, or GROUND for an empty one.

#include "nn/sparse/features.cl"
#include "common/look_ahead.cl"

#define GROUND 0xffff

#define WINNERS_AT(row, column) winners[(size_t)(row) * STRIPS(columns) + (column) / STRIP]

// A work-item takes a span of strips of one row, which on a CPU share the walk over its taps.
#define SPAN (LANES > 1 ? 4 : 1)
#define TAKE_SPAN                                                          \
    const uint spans = (STRIPS(columns) + SPAN - 1) / SPAN;                \
    const uint row = (uint)get_global_id(0) / spans;                       \
    const uint start = (uint)get_global_id(0) % spans * SPAN * STRIP;      \
    if (row >= rows) return
#define FOR_SPAN(s, column) \
    UNROLL for (uint s = 0, column = start; s < SPAN; ++s, column += STRIP) if (column < columns)

// A bit for each of the next 32 taps that reads a site.
INLINE uint filled_taps(__global const int* slots, uint count) {
    count = LESSER(count, 32u);
    uint bits = 0;
    if (count < 8) {
        for (uint tap = 0; tap < count; ++tap) bits |= (uint)(slots[tap] >= 0) << tap;
        return bits;
    }
    UNROLL for (uint eighth = 0; eighth < 32; eighth += 8) {
        const uint tap = LESSER(eighth, count - 8);
        bits |= mask_bits(vload8(0, slots + tap) >= 0) << tap;
    }
    return bits;
}

// The ground state, if there is one, gives the row past the table. `winners` may be null.
__kernel void pool_maximum(__global const int* table, uint table_rows, uint taps, MATRIX(in), MATRIX(ground),
                           __global ushort16* winners, uint rows, uint columns, MATRIX(out)) {
    TAKE_SPAN;
    float16 best[SPAN];
    int16 winner[SPAN];
    UNROLL for (uint s = 0; s < SPAN; ++s) best[s] = 0, winner[s] = GROUND;
    uint first_empty = row < table_rows ? taps : 0;
    for (uint first = 0; first < taps && row < table_rows; first += 32) {
        __global const int* slots = table + (size_t)row * taps + first;
        uint bits = filled_taps(slots, taps - first);
        if (~bits != 0) first_empty = LESSER(first_empty, first + LOWEST_BIT(~bits));
        for (; bits != 0; bits &= bits - 1) {
            const uint tap = LOWEST_BIT(bits);
            FOR_SPAN(s, column) {
                const float16 values = STRIP_AT(in, slots[tap], column);
                const int16 wins = (values > best[s]) | (winner[s] == GROUND);
                best[s] = wins ? values : best[s];
                winner[s] = wins ? (int16)(first + tap) : winner[s];
            }
        }
    }
    FOR_SPAN(s, column) {
        if (ground && first_empty < taps) {
            const float16 values = STRIP_AT(ground, 0, column);
            const int16 wins = (values > best[s]) | (winner[s] == GROUND) |
                               ((values == best[s]) & (winner[s] > (int)first_empty));
            best[s] = wins ? values : best[s];
            winner[s] = wins ? (int16)GROUND : winner[s];
        }
        STRIP_AT(out, row, column) = best[s];
        if (winners) WINNERS_AT(row, column) = convert_ushort16(winner[s]);
    }
}

#define GRADIENT_IF_WON(tap, row) \
    (convert_int16(WINNERS_AT(row, column)) == (int)(tap) ? STRIP_AT(gradient, row, column) : (float16)0)

// Each input gathers from the outputs that it won, by the inverse table.
__kernel void unpool(__global const int* table, uint taps, __global const ushort16* winners, MATRIX(gradient),
                     uint rows, uint columns, MATRIX(out)) {
    TAKE_SPAN;
    float16 sums[SPAN];
    UNROLL for (uint s = 0; s < SPAN; ++s) sums[s] = 0;
    for (uint first = 0; first < taps; first += 32) {
        __global const int* slots = table + (size_t)row * taps + first;
        for (uint bits = filled_taps(slots, taps - first); bits != 0; bits &= bits - 1) {
            const uint tap = LOWEST_BIT(bits);
            FOR_SPAN(s, column) sums[s] += GRADIENT_IF_WON(first + tap, slots[tap]);
        }
    }
    FOR_SPAN(s, column) STRIP_AT(out, row, column) = sums[s];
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
