#include "common/look_ahead.cl"
#include "spatial/nearest.cl"

// The caller's rows are scattered, and have the whole search to arrive in. Rows of over a cache line gain nothing.
INLINE void fetch_rows(const Packet* packet, __global const uint* query_rows, uint end, uint k,
                       __global int* indices, __global float* distances) {
#if FETCHES_AHEAD && CAPACITY <= 16
    for (uint query = packet->first; query < min(packet->first + LANES, end); ++query) {
        const size_t row = (size_t)query_rows[query] * k;
        FETCH(indices + row), FETCH(indices + row + k - 1);
        FETCH(distances + row), FETCH(distances + row + k - 1);
    }
#endif
}

// Writes a row of k for each query: at the caller's row, or with `is_piece` at its place in this launch.
__kernel void knn(SEARCH_PARAMETERS, uint k, float radius, uint is_piece, __global int* indices,
                  __global float* distances) {
    const Packet packet = load_packet(query_leaves, valid_queries, begin + get_global_id(0) * LANES);
    if (!is_piece) fetch_rows(&packet, query_rows, end, k, indices, distances);
    const ints bound = radius_bound(&packet, radius);
    Candidate list[CAPACITY];
    start_list(list, k, bound);
    FIND_NEAREST(list, &packet);

    int positions[CAPACITY * LANES];
    float lengths[CAPACITY * LANES];
    const floats missing = packet.is_valid ? (floats)INFINITY : (floats)NAN;
    NETWORK_LOOP(uint slot = 0; slot < CAPACITY; ++slot) {
        store_lanes(list[slot].position, positions + slot * LANES);
        store_lanes(list[slot].position >= 0 ? sqrt(as_floats(list[slot].distance)) : missing, lengths + slot * LANES);
    }
    for (uint lane = 0; lane < LANES && packet.first + lane < end; ++lane) {
        const uint query = packet.first + lane;
        const size_t row = (size_t)(is_piece ? query - begin : query_rows[query]) * k;
        for (uint i = 0; i < k; ++i) {
            const uint slot = (CAPACITY - k + i) * LANES + lane;
            indices[row + i] = positions[slot] < 0 ? -1 : (int)point_rows[positions[slot]];
            distances[row + i] = lengths[slot];
        }
    }
}
