#include "spatial/nearest.cl"

// As in DensityMeasure.
enum { INVERSE_SUM, SPACING, SURFACE, VOLUME };

// Reduces each query's k nearest distances to one value, so no table of neighbours is ever stored.
__kernel void density(SEARCH_PARAMETERS, uint k, uint measure, __global float* values) {
    const Packet packet = load_packet(query_leaves, valid_queries, begin + get_global_id(0) * LANES);
    Candidate list[CAPACITY];
    start_list(list, k, packet.is_valid ? (ints)FAR : (ints)0);
    FIND_NEAREST(list, &packet);

    floats sum = 0.0f;
    NETWORK_LOOP(uint slot = 0; slot < CAPACITY; ++slot) sum += sqrt(as_floats(GREATER(list[slot].distance, (ints)0)));
    const floats squared = as_floats(list_bound(list));
    const floats value = measure == INVERSE_SUM ? 1.0f / sum
                         : measure == SPACING   ? sum / (float)k
                         : measure == SURFACE   ? (float)k * M_1_PI_F / squared
                                                : (float)k * (0.75f * M_1_PI_F) / squared / sqrt(squared);
    float results[LANES];
    store_lanes(packet.is_valid ? value : (floats)NAN, results);
    for (uint lane = 0; lane < LANES && packet.first + lane < end; ++lane) {
        values[query_rows[packet.first + lane]] = results[lane];
    }
}
