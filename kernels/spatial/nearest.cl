// The two exact ways to fill a packet's nearest list. FIND_NEAREST stands in a kernel that has
// SEARCH_PARAMETERS, and every work-item must reach it.
//
// BRUTE: 1 compares with every point; 0 walks the tree.  EXTRA_LEAVES: widens SEED_REACH.

#include "spatial/nearest_list.cl"
#include "spatial/walk.cl"

INLINE void record_reach(const Candidate* list, const Packet* packet, __global const uint* query_rows, uint end,
                         __global float* reach) {
    if (!reach) return;
    float distances[LANES];
    store_lanes(sqrt(as_floats(list_bound(list))), distances);
    for (uint lane = 0; lane < LANES && packet->first + lane < end; ++lane) {
        reach[query_rows[packet->first + lane]] = distances[lane];
    }
}

#if BRUTE

#define TILE_LEAVES 64

// The work-group stages the points in local memory, a tile at a time. It starts at its own tile, where the
// bounds fall fastest.
INLINE void find_nearest(Candidate* list, const Packet* packet, __global const float* leaves, uint valid_points,
                         bool is_self, __local float* tile) {
    Candidate waiting[WAITING_SLOTS];
    uint waiting_count = 0;
    const uint leaf_count = (valid_points + LEAF_POINTS - 1) / LEAF_POINTS;
    const uint tiles = max(1u, (leaf_count + TILE_LEAVES - 1) / TILE_LEAVES);
    const uint own_tile = (packet->first - get_local_id(0) * LANES) / (LEAF_POINTS * TILE_LEAVES);
    uint turn = 0;
    do {
        const uint first_leaf = (own_tile + turn) % tiles * TILE_LEAVES;
        const uint count = min((uint)TILE_LEAVES, leaf_count - first_leaf);
        for (uint i = get_local_id(0); i < 3 * count; i += get_local_size(0)) {
            vstore8(vload8(3 * (size_t)first_leaf + i, leaves), i, tile);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        const uint offers = count + (turn + 1 == tiles);
        for (uint leaf = 0; leaf < offers; ++leaf) {
            ints distances[LEAF_POINTS] = {FAR, FAR, FAR, FAR, FAR, FAR, FAR, FAR};
            if (leaf < count) MEASURE_LEAF(distances, packet, tile + leaf * LEAF_FLOATS);
            if (is_self) hide_self(distances, packet, first_leaf + leaf);
            offer_leaf(list, waiting, &waiting_count, distances, first_leaf + leaf, leaf == count);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    } while (++turn < tiles);
}

#define FILL_LIST(list, packet)                    \
    __local float tile[TILE_LEAVES * LEAF_FLOATS]; \
    find_nearest(list, packet, leaves, valid_points, is_self, tile)

#else

// Some leaf within half the packet's own size of it, or -1. Boxes overlap, so a walk from the root without a
// bound would first fill the list with far points. It uses up the walk's stack.
INLINE int leaf_near(Walk walk, const Packet* packet) {
    const float3 half_size = 0.5f * (packet->high - packet->low);
    const int near = as_int(SQUARED_LENGTH(half_size.x, half_size.y, half_size.z)) + 1;
    return next_leaf(&walk, packet, packet->is_valid ? (ints)near : (ints)0, false, 0);
}

INLINE void find_nearest(Candidate* list, const Packet* packet, __global const float* leaves, uint valid_points,
                         bool is_self, __global const float* nodes, __global const uint* level_starts, uint levels) {
    Candidate waiting[WAITING_SLOTS];
    uint waiting_count = 0;
    int2 stack[WALK_STACK];
    Walk walk = start_walk(nodes, level_starts, levels, stack);
    const int home = is_self ? (int)(packet->first / LEAF_POINTS) : leaf_near(walk, packet);
    if (home >= 0) {
        start_at_leaf(&walk, home, SEED_REACH + EXTRA_LEAVES, (valid_points + LEAF_POINTS - 1) / LEAF_POINTS);
    } else {
        walk = start_walk(nodes, level_starts, levels, stack);
    }
    // One loop serves the seeds, the walk and the last batch, so the long merge is compiled once.
    for (int seed = walk.seen_begin, leaf = 0; leaf >= 0;) {
        const bool is_seed = seed < walk.seen_end;
        leaf = is_seed ? seed++ : next_leaf(&walk, packet, list_bound(list), false, 0);
        if (leaf < 0 && waiting_count == 0) break;
        ints distances[LEAF_POINTS] = {FAR, FAR, FAR, FAR, FAR, FAR, FAR, FAR};
        if (leaf >= 0) MEASURE_LEAF(distances, packet, leaves + (size_t)leaf * LEAF_FLOATS);
        if (is_seed && is_self) hide_self(distances, packet, leaf);
        offer_leaf(list, waiting, &waiting_count, distances, leaf, leaf < 0);
    }
}

#define FILL_LIST(list, packet) \
    if ((packet)->first < end) find_nearest(list, packet, leaves, valid_points, is_self, nodes, level_starts, levels)

#endif

#define FIND_NEAREST(list, packet) \
    FILL_LIST(list, packet);       \
    record_reach(list, packet, query_rows, end, reach)
