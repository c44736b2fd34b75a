// Turns a rule book's table into a list of pairs (input row, output row), which ascend by tap and then by
// output. starts[tap * blocks + block] is the first pair of that tap in that block of outputs.

#include "common/look_ahead.cl"

// The last row may end before the lanes do.
INLINE ints load_slots(__global const int* table, uint first, uint size) {
    if (first + LANES <= size) return load_lanes(table + first);
    int slots[LANES];
    FOR_EACH_LANE(lane) slots[lane] = table[min(first + lane, size - 1)];
    return load_lanes(slots);
}

// Counts each list, and marks its outputs with a bit each. A work-item takes a tap in each lane, over a block.
__kernel void mark_pairs(__global const int* table, uint outputs, uint taps, uint block_rows, uint blocks,
                         __global uint* marks, __global uint* counts) {
    const uint packets = (taps + LANES - 1) / LANES;
    const uint tap = (uint)get_global_id(0) % packets * LANES;
    const uint block = (uint)get_global_id(0) / packets;
    if (block >= blocks) return;
    const uint words = block_rows / 32;
    ints count = 0;
    int values[LANES];
    for (uint word = 0; word < words; ++word) {
        const uint first = block * block_rows + 32 * word;
        ints bits = 0;
        for (uint output = first; output < min(first + 32, outputs); ++output) {
            const ints slots = load_slots(table, output * taps + tap, outputs * taps);
            bits |= slots >= 0 ? (ints)(1u << (output - first)) : (ints)0;
        }
        count += popcount(bits);
        store_lanes(bits, values);
        FOR_EACH_LANE(lane) {
            if (tap + lane < taps) marks[(block * taps + tap + lane) * words + word] = values[lane];
        }
    }
    store_lanes(count, values);
    FOR_EACH_LANE(lane) {
        if (tap + lane < taps) counts[(tap + lane) * blocks + block] = values[lane];
    }
    if (get_global_id(0) == 0) counts[taps * blocks] = 0;
}

// A work-item for each tap of each block.
__kernel void list_pairs(__global const int* table, uint taps, uint block_rows, uint blocks,
                         __global const uint2* marks, __global const uint* starts, __global uint2* pairs) {
    const uint item = get_global_id(0);
    const uint tap = item % taps;
    const uint block = item / taps;
    if (block >= blocks) return;
#if FETCHES_AHEAD
    // Between them, the taps fetch the next block.
    for (uint i = 0; i < block_rows; i += 16) FETCH(table + (size_t)(item + taps) * block_rows + i);
#endif
    uint next = starts[tap * blocks + block];
    for (uint first = 0; first < block_rows; first += 64) {
        const uint2 halves = marks[item * (block_rows / 64) + first / 64];
        for (ulong bits = upsample(halves.y, halves.x); bits != 0; bits &= bits - 1) {
            const uint output = block * block_rows + first + LOWEST_BIT(bits);
            pairs[next++] = (uint2)(table[output * taps + tap], output);
        }
    }
}

// The lists of a filter of one site.
__kernel void list_own_rows(uint rows, uint block_rows, __global uint* starts, __global uint2* pairs) {
    const uint row = get_global_id(0);
    if (row >= rows) return;
    pairs[row] = (uint2)(row, row);
    if (row % block_rows == 0) starts[row / block_rows] = row;
    if (row + 1 == rows) starts[row / block_rows + 1] = rows;
}
