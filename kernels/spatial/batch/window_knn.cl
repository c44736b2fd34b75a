// Each point's nearest within its window. Two orders take a launch each, since points that are side by side
// in one are not in the other. The second goes on from the lists that the first wrote.

#define BRUTE 0

#include "spatial/batch/neighbors.cl"
#include "spatial/batch/window.cl"

// The reverse of write_table. Returns the one of the two tables that holds the result.
INLINE int* read_table(__global const int* input, const int* rows, uint k, int* table, int* spare) {
    for (uint lane = 0; lane < LANES; ++lane) {
        COPY_LIST(input + (size_t)rows[lane] * k, k, table + (lane * TABLE_SLOTS + CAPACITY - k))
    }
    UNROLL for (uint lanes = LANES; lanes > 1; lanes /= 2) {
        for (uint i = 0; i < TABLE_VALUES / 16; ++i) {
            int16 values;
            values.even = vload8(i, table), values.odd = vload8(i, table + TABLE_VALUES / 2);
            vstore16(values, i, spare);
        }
        int* const turned = spare;
        spare = table, table = turned;
    }
    return table;
}

// The reverse of write_lists with squares.
INLINE void read_lists(Candidate* list, const int* rows, uint k, __global const int* indices, __global const int* distances) {
    int tables[4][TABLE_VALUES];
    const int* found = read_table(indices, rows, k, tables[0], tables[1]);
    const int* squares = read_table(distances, rows, k, tables[2], tables[3]);
    NETWORK_LOOP(uint slot = 0; slot < CAPACITY; ++slot) {
        if (slot + k < CAPACITY) continue;
        list[slot].position = load_lanes(found + slot * LANES);
        list[slot].distance = load_lanes(squares + slot * LANES);
    }
}

// `seen_places` are the positions in the first order, and null in its own launch.
__kernel void window_knn(NEIGHBOR_PARAMETERS, uint width, __global const uint* seen_places, uint is_last) {
    const uint slot = (begin + get_global_id(0)) * LANES;
    if (slot >= end * LANES) return;
    const Cloud cloud = CLOUD_AT(queries, slot);
    const uint first = slot - cloud.first_slot, valid = VALID_POINTS(queries, cloud);
    if (first >= cloud.count) return;
    __global const int* rows = ROWS(queries, cloud);
    const Packet packet = load_packet(LEAVES(queries, cloud), valid, first);
    Candidate list[CAPACITY], waiting[WAITING_SLOTS];
    uint waiting_count = 0;
    start_list(list, k, radius_bound(&packet, radius));

    ints seen = 0;
    if (seen_places) {
        int own_rows[LANES], own_places[LANES];
        FOR_EACH_LANE(lane) {
            own_rows[lane] = rows[min(first + lane, cloud.count - 1)];
            own_places[lane] = seen_places[own_rows[lane]];
        }
        read_lists(list, own_rows, k, indices, distances);
        seen = WINDOW_START(ints, load_lanes(own_places), width, valid);
    }
    const ints own = LANE_NUMBERS + (int)first, start = WINDOW_START(ints, own, width, valid), last = start + (int)width;
    const uint first_leaf = first_lane(start) / LEAF_POINTS;
    const uint end_leaf = first < valid ? min(greatest_int(last), (int)valid - 1) / LEAF_POINTS + 1 : first_leaf;
    for (uint leaf = first_leaf; leaf < end_leaf || waiting_count > 0; ++leaf) {
        ints offered[LEAF_POINTS] = {FAR, FAR, FAR, FAR, FAR, FAR, FAR, FAR};
        __global const int* leaf_rows = rows + (leaf < end_leaf ? leaf * LEAF_POINTS : 0);
        if (leaf < end_leaf) {
            MEASURE_LEAF(offered, &packet, LEAVES(queries, cloud) + (size_t)leaf * LEAF_FLOATS);
            UNROLL for (uint i = 0; i < LEAF_POINTS; ++i) {
                const int position = leaf * LEAF_POINTS + i;
                offered[i] = (position < start) | (position > last) | (position == own) ? (ints)FAR : offered[i];
            }
            if (seen_places) {
                UNROLL for (uint i = 0; i < LEAF_POINTS; ++i) {
                    const int place = seen_places[max(leaf_rows[i], 0)];
                    offered[i] = (place >= seen) & (place <= seen + (int)width) ? (ints)FAR : offered[i];
                }
            }
        }
        offer_leaf(list, waiting, &waiting_count, offered, leaf_rows, leaf >= end_leaf);
    }
    write_lists(list, &packet, rows + first, k, !is_last, indices, distances);
}
