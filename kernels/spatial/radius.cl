#include "spatial/walk.cl"

INLINE ints count_in_leaf(const Packet* packet, __global const float* leaves, uint leaf, ints bound) {
    ints distances[LEAF_POINTS], found = 0;
    MEASURE_LEAF(distances, packet, leaves + (size_t)leaf * LEAF_FLOATS);
    // The sign, not a mask's low bit: Oclgrind widens that to 255.
    UNROLL for (uint i = 0; i < LEAF_POINTS; ++i) found -= (distances[i] - bound) >> 31;
    return found;
}

// Counts the points within the radius of each query. The caller's row gets the count as a long, or with
// `as_density` the count with the centre, times `factor`, as a float.
__kernel void radius_count(SEARCH_PARAMETERS, float radius, uint as_density, float factor, __global void* output) {
    const Packet packet = load_packet(query_leaves, valid_queries, begin + get_global_id(0) * LANES);
    if (packet.first >= end) return;
    const ints bound = radius_bound(&packet, radius);
    int2 stack[WALK_STACK];
    Walk walk = start_walk(nodes, level_starts, levels, stack);
    ints found = 0;
    for (int leaf; (leaf = next_leaf(&walk, &packet, bound, true, valid_points)) >= 0;) {
        found += count_in_leaf(&packet, leaves, leaf, bound);
    }
    int counts[LANES];
    store_lanes(found + walk.enclosed, counts);
    for (uint lane = 0; lane < LANES && packet.first + lane < end; ++lane) {
        const uint row = query_rows[packet.first + lane];
        const bool is_valid = packet.first + lane < valid_queries;
        if (as_density) {
            ((__global float*)output)[row] = is_valid ? (float)counts[lane] * factor : NAN;
        } else {
            ((__global long*)output)[row] = counts[lane] - (is_valid && is_self);
        }
    }
}

// Marks the indexed points that have fewer than `enough` others within the radius. The walk climbs from the
// packet's own leaf and drops each lane that has enough, so the size of the ball hardly matters.
__kernel void mark_sparse_balls(SEARCH_PARAMETERS, float radius, uint enough, __global uchar* marks) {
    const Packet packet = load_packet(query_leaves, valid_queries, begin + get_global_id(0) * LANES);
    if (packet.first >= end) return;
    ints bound = radius_bound(&packet, radius);
    int2 stack[WALK_STACK];
    Walk walk = start_walk(nodes, level_starts, levels, stack);
    start_at_leaf(&walk, packet.first / LEAF_POINTS, 0, (valid_points + LEAF_POINTS - 1) / LEAF_POINTS);
    ints others = -1;  // each query finds itself
    for (int leaf = packet.first / LEAF_POINTS; leaf >= 0;) {
        others += count_in_leaf(&packet, leaves, leaf, bound);
        bound = others + walk.enclosed < (int)enough ? bound : (ints)0;
        leaf = any_lane(bound > 0) ? next_leaf(&walk, &packet, bound, true, valid_points) : -1;
    }
    const uint sparse = lane_bits(packet.is_valid & (others + walk.enclosed < (int)enough));
    for (uint lane = 0; lane < LANES && packet.first + lane < end; ++lane) {
        marks[query_rows[packet.first + lane]] = sparse >> lane & 1;
    }
}

// Writes each query's neighbours, unsorted and with squared distances, from `starts[query - begin]` on.
__kernel void radius_collect(SEARCH_PARAMETERS, float radius, __global const ulong* starts, __global int* indices,
                             __global float* distances) {
    const Packet packet = load_packet(query_leaves, valid_queries, begin + get_global_id(0) * LANES);
    if (packet.first >= end) return;
    const ints bound = LANE_NUMBERS < (int)(end - packet.first) ? radius_bound(&packet, radius) : (ints)0;
    ulong next[LANES];
    FOR_EACH_LANE(lane) next[lane] = starts[min(packet.first + lane, end - 1) - begin];
    int2 stack[WALK_STACK];
    Walk walk = start_walk(nodes, level_starts, levels, stack);
    for (int leaf; (leaf = next_leaf(&walk, &packet, bound, false, 0)) >= 0;) {
        ints measured[LEAF_POINTS];
        MEASURE_LEAF(measured, &packet, leaves + (size_t)leaf * LEAF_FLOATS);
        if (is_self) hide_self(measured, &packet, leaf);
        for (uint i = 0; i < LEAF_POINTS; ++i) {
            float squared[LANES];
            store_lanes(as_floats(measured[i]), squared);
            for (uint lanes = lane_bits(measured[i] < bound); lanes;) {
                const uint lane = take_bit(&lanes);
                indices[next[lane]] = point_rows[leaf * LEAF_POINTS + i];
                distances[next[lane]++] = squared[lane];
            }
        }
    }
}

// Sinks (index, distance) from `slot` of a heap that has the farthest on top.
INLINE void sink(__global int* indices, __global float* distances, uint slot, uint size, int index, float distance) {
    for (uint child = 2 * slot + 1; child < size; slot = child, child = 2 * slot + 1) {
        child += distances[min(child + 1, size - 1)] > distances[child];
        if (distances[child] <= distance) break;
        indices[slot] = indices[child];
        distances[slot] = distances[child];
    }
    indices[slot] = index;
    distances[slot] = distance;
}

// Heap-sorts each row in place, and takes the roots.
__kernel void sort_rows(__global const ulong* starts, __global const uint* sizes, uint rows, __global int* all_indices,
                        __global float* all_distances) {
    const uint row = get_global_id(0);
    if (row >= rows) return;
    __global int* indices = all_indices + starts[row];
    __global float* distances = all_distances + starts[row];
    uint size = sizes[row];
    for (uint slot = size / 2; slot-- > 0;) sink(indices, distances, slot, size, indices[slot], distances[slot]);
    while (size-- > 0) {
        const int index = indices[0];
        const float distance = distances[0];
        sink(indices, distances, 0, size, indices[size], distances[size]);
        indices[size] = index;
        distances[size] = sqrt(distance);
    }
}
