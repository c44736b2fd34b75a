#include "spatial/nearest.cl"

// Writes a row of k for each query: at the caller's row, or with `is_piece` at its place in this launch.
__kernel void knn(SEARCH_PARAMETERS, uint k, float radius, uint is_piece, __global int* indices,
                  __global float* distances) {
    const Packet packet = load_packet(query_leaves, valid_queries, begin + get_global_id(0) * LANES);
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
