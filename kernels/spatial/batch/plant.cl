// Builds a forest. `places`, unless null, gets each row's position in its cloud; null nodes are not built.

#include "spatial/batch/small_order.cl"

INLINE void place_point(__global const float* points, int row, uint position, __global float* leaves,
                        __global int* rows, __global uint* places) {
    const float3 point = row < 0 ? (float3)INFINITY : load_point(points, row);
    set_point(leaves, position, is_valid(point) ? point : (float3)INFINITY);
    rows[position] = row;
    if (places && row >= 0) places[row] = position;
}

INLINE uint level_start(Cloud cloud, uint level) {
    uint start = 0;
    for (uint below = 1; below < level; ++below) start += level_width(cloud, below);
    return start;
}

INLINE void write_header(Cloud cloud, uint valid, __global uint* header) {
    header[0] = valid;
    for (uint level = 1; level <= level_count(cloud); ++level) header[level] = level_start(cloud, level);
}

INLINE void fill_level(Cloud cloud, uint level, __global const float* leaves, __global float* nodes) {
    const uint first_child = level_start(cloud, level - 1), first_node = level_start(cloud, level);
    for (uint child = MEMBER; child < 8 * level_width(cloud, level); child += TEAM) {
        fill_box(leaves, level == 1, first_child, level_width(cloud, level - 1), first_node, nodes, child);
    }
}

// A team orders a cloud, and fills its leaves and nodes. One of more than `most` points already has its leaves,
// from plant_leaves. `pairs` has room for two values in each slot of the others.
__kernel void plant_clouds(FOREST_PARAMETERS(forest, ), __global const float* points, __global uint* places,
                           uint most, uint is_hilbert, float shift, __global ulong* pairs) {
    __local float8 boxes[MAX_TEAM];
    __local uint counters[DIGITS * MAX_TEAM], sums[MAX_TEAM];
    const Cloud cloud = CLOUD(forest, get_group_id(0));
    const bool is_small = cloud.count <= most;
    // A large cloud is sorted as an empty one, which keeps the barriers out of a branch.
    const Cloud unsorted = {cloud.number, cloud.first_row, is_small ? cloud.count : 0, cloud.first_slot};
    const uint slots = is_small ? LEAF_POINTS * level_width(cloud, 0) : 0;
    pairs += 2 * (size_t)cloud.first_slot;

    write_pairs(points, unsorted, find_grid(points, unsorted, shift, boxes), is_hilbert, pairs);
    meet();
    __global const ulong* sorted = sort_codes(pairs, pairs + slots, unsorted.count, counters, sums);
    for (uint position = MEMBER; position < slots; position += TEAM) {
        place_point(points, position < cloud.count ? (int)sorted[position] : -1, position, LEAVES(forest, cloud),
                    ROWS(forest, cloud), places);
    }
    if (is_small && MEMBER == 0) write_header(cloud, count_valid(sorted, cloud.count), HEADER(forest, cloud));
    uint level = 1;
    do {
        meet();
        if (forest_nodes) fill_level(cloud, level, LEAVES(forest, cloud), NODES(forest, cloud));
    } while (++level <= level_count(cloud));
}

// Fills the slots [begin, end), LANES for each work-item. `order` is that of the one cloud that they belong to.
// Without it the points keep their rows, and all count as valid.
__kernel void plant_leaves(FOREST_PARAMETERS(forest, ), __global const float* points, __global uint* places,
                           __global const int* order, uint valid, uint begin, uint end) {
    const uint slot = begin + get_global_id(0) * LANES;
    if (slot >= end) return;
    const Cloud cloud = CLOUD_AT(forest, slot);
    const uint first = slot - cloud.first_slot;
    if (first == 0) write_header(cloud, order ? valid : cloud.count, HEADER(forest, cloud));
    FOR_EACH_LANE(lane) {
        const uint position = first + lane;
        const int row = position >= cloud.count ? -1 : order ? order[position] : (int)(cloud.first_row + position);
        place_point(points, row, position, LEAVES(forest, cloud), ROWS(forest, cloud), places);
    }
}
