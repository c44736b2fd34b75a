// What the searches for the k nearest share. A work-item serves a packet of one cloud's queries.

#define BY_ROWS
#define WITH_POSITIONS 1

#include "spatial/batch/forest.cl"
#include "spatial/nearest_list.cl"

// A launch serves the queries' slots from begin * LANES up to end * LANES.
#define NEIGHBOR_PARAMETERS                                                               \
    FOREST_PARAMETERS(queries, const), uint k, float radius, uint begin, uint end, __global int* indices, \
        __global float* distances

// Writes each lane's list at its query's row. `rows` starts at the packet, and is -1 for padding.
INLINE void write_lists(const Candidate* list, const Packet* packet, __global const int* rows, uint k, bool as_squares,
                        __global int* indices, __global float* distances) {
    int found[CAPACITY * LANES];
    float lengths[CAPACITY * LANES];
    const floats missing = packet->is_valid ? (floats)INFINITY : (floats)NAN;
    NETWORK_LOOP(uint slot = 0; slot < CAPACITY; ++slot) {
        const floats squares = as_floats(list[slot].distance);
        store_lanes(list[slot].position, found + slot * LANES);
        store_lanes(as_squares ? squares : list[slot].position >= 0 ? sqrt(squares) : missing, lengths + slot * LANES);
    }
    for (uint lane = 0; lane < LANES && rows[lane] >= 0; ++lane) {
        const size_t first = (size_t)rows[lane] * k;
        for (uint i = 0; i < k; ++i) {
            indices[first + i] = found[(CAPACITY - k + i) * LANES + lane];
            distances[first + i] = lengths[(CAPACITY - k + i) * LANES + lane];
        }
    }
}
