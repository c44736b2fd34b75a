// The exact nearest points of each query's own cloud.
//
// BRUTE: 1 takes every leaf in turn, and both forests may be in any order. 0 walks the tree.

#include "spatial/batch/neighbors.cl"
#include "spatial/walk.cl"

// Moves a packet to the points' origin. Lanes at infinity, which only unordered leaves have, turn invalid.
INLINE Packet moved(Packet packet, float3 shift) {
    const ints is_finite = packet.x < INFINITY;
    packet.is_valid &= is_finite;
    packet.x = is_finite ? packet.x + shift.x : (floats)0.0f;
    packet.y = is_finite ? packet.y + shift.y : (floats)0.0f;
    packet.z = is_finite ? packet.z + shift.z : (floats)0.0f;
    packet.low += shift, packet.high += shift;
    return packet;
}

// With `is_same` the two forests are one, so a packet can start at its own leaf.
__kernel void batch_knn(NEIGHBOR_PARAMETERS, FOREST_PARAMETERS(forest, const), float4 shift, uint is_same) {
    const uint slot = (begin + get_global_id(0)) * LANES;
    if (slot >= end * LANES) return;
    const Cloud asking = CLOUD_AT(queries, slot), cloud = CLOUD(forest, asking.number);
    const uint first = slot - asking.first_slot;
    if (first >= asking.count) return;
    const Packet packet = moved(load_packet(LEAVES(queries, asking), VALID_POINTS(queries, asking), first), shift.xyz);
    Candidate list[CAPACITY], waiting[WAITING_SLOTS];
    uint waiting_count = 0;
    start_list(list, k, radius_bound(&packet, radius));

    const int leaf_count = (VALID_POINTS(forest, cloud) + LEAF_POINTS - 1) / LEAF_POINTS;
#if !BRUTE
    int2 stack[WALK_STACK];
    Walk walk = start_walk(NODES(forest, cloud), LEVEL_STARTS(forest, cloud), level_count(cloud), stack);
    if (is_same && leaf_count > 0) start_at_leaf(&walk, first / LEAF_POINTS, SEED_REACH, leaf_count);
#endif
    // One loop serves the last batch too, so the long merge is compiled once.
    for (int taken = 0, leaf = any_lane(packet.is_valid) ? 0 : -1; leaf >= 0; ++taken) {
#if BRUTE
        leaf = taken < leaf_count ? taken : -1;
#else
        const int seed = walk.seen_begin + taken;
        leaf = seed < walk.seen_end ? seed : next_leaf(&walk, &packet, list_bound(list), false, 0);
#endif
        if (leaf < 0 && waiting_count == 0) break;
        ints offered[LEAF_POINTS] = {FAR, FAR, FAR, FAR, FAR, FAR, FAR, FAR};
        if (leaf >= 0) MEASURE_LEAF(offered, &packet, LEAVES(forest, cloud) + (size_t)leaf * LEAF_FLOATS);
        offer_leaf(list, waiting, &waiting_count, offered, ROWS(forest, cloud) + max(leaf, 0) * LEAF_POINTS, leaf < 0);
    }
    write_lists(list, &packet, queries_rows + slot, k, false, indices, distances);
}
