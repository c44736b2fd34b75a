// What the searches for the k nearest share. A work-item serves a packet of one cloud's queries.

#define BY_ROWS
#define WITH_POSITIONS 1

#include "spatial/batch/forest.cl"
#include "spatial/nearest_list.cl"

// A launch serves the queries' slots from begin * LANES up to end * LANES. It writes distances as their bits.
#define NEIGHBOR_PARAMETERS                                                               \
    FOREST_PARAMETERS(queries, const), uint k, float radius, uint begin, uint end, __global int* indices, \
        __global int* distances

// A table holds a value for each slot of each lane's list.
#define TABLE_SLOTS (CAPACITY + CAPACITY % 2)
#define TABLE_VALUES (TABLE_SLOTS * LANES)

// Turns a table from [slot][lane] to [lane][slot]: each round moves one bit of the lane to the front. Returns
// the one of the two that holds the result.
INLINE int* by_lanes(int* table, int* spare) {
    UNROLL for (uint lanes = LANES; lanes > 1; lanes /= 2) {
        for (uint i = 0; i < TABLE_VALUES / 16; ++i) {
            const int16 values = vload16(i, table);
            vstore8(values.even, i, spare);
            vstore8(values.odd, i, spare + TABLE_VALUES / 2);
        }
        int* const turned = spare;
        spare = table, table = turned;
    }
    return table;
}

// A macro, since either side may be in global memory. A short list has just k slots. In a longer one, the last
// vector overlaps the one before it.
#define COPY_LIST(from, k, to)                                                             \
    if (CAPACITY < 8) {                                                                    \
        UNROLL for (uint i = 0; i < CAPACITY; ++i) (to)[i] = (from)[i];                    \
    } else {                                                                               \
        for (uint i = 0; i + 8 < k; i += 8) vstore8(vload8(0, (from) + i), 0, (to) + i);   \
        vstore8(vload8(0, (from) + k - 8), 0, (to) + k - 8);                               \
    }

INLINE void write_table(int* table, __global const int* rows, uint k, __global int* output) {
    int spare[TABLE_VALUES];
    const int* lists = by_lanes(table, spare) + (CAPACITY - k);
    for (uint lane = 0; lane < LANES && rows[lane] >= 0; ++lane) {
        COPY_LIST(lists + lane * TABLE_SLOTS, k, output + (size_t)rows[lane] * k)
    }
}

// Writes each lane's list at its query's row. `rows` starts at the packet, and is -1 for padding.
INLINE void write_lists(const Candidate* list, const Packet* packet, __global const int* rows, uint k, bool as_squares,
                        __global int* indices, __global int* distances) {
    int found[TABLE_VALUES], lengths[TABLE_VALUES];
    NETWORK_LOOP(uint slot = 0; slot < TABLE_SLOTS; ++slot) {
        store_lanes(list[LESSER(slot, CAPACITY - 1)].position, found + slot * LANES);
        store_lanes(list[LESSER(slot, CAPACITY - 1)].distance, lengths + slot * LANES);
    }
    const floats missing = packet->is_valid ? (floats)INFINITY : (floats)NAN;
    for (uint i = 0; i < TABLE_VALUES && !as_squares; i += LANES) {
        store_lanes(as_ints(load_lanes(found + i) >= 0 ? sqrt(as_floats(load_lanes(lengths + i))) : missing), lengths + i);
    }
    write_table(found, rows, k, indices);
    write_table(lengths, rows, k, distances);
}
