// Ball queries, a centre for each work-item. `bound` is the least squared distance that is too far.
//
// ROW_VECTORS: the vectors of 8 that hold k rows.

#include "spatial/batch/forest.cl"
#include "spatial/batch/probe.cl"
#include "spatial/batch/window.cl"
#include "spatial/points.cl"

#define NO_ROW INT_MAX

#if ROW_VECTORS <= 8
#define LIST_LOOP UNROLL for
#else
#define LIST_LOOP _Pragma("unroll 1") for
#endif

// The lowest rows so far, ascending.
typedef struct {
    int8 rows[ROW_VECTORS];
    uint count;  // of all that were added
} Lowest;

INLINE void clear(Lowest* lowest) {
    LIST_LOOP(uint i = 0; i < ROW_VECTORS; ++i) lowest->rows[i] = NO_ROW;
    lowest->count = 0;
}

// Each slot takes the middle one of its own row, the one before it, and the new one. That needs no branch.
INLINE void add_row(Lowest* lowest, int row) {
    const uint used = ROW_VECTORS <= 8 ? ROW_VECTORS : min(lowest->count / 8 + 1, (uint)ROW_VECTORS);
    int8 before = -1;
    LIST_LOOP(uint i = 0; i < used; ++i) {
        const int8 own = lowest->rows[i], moved = (int8)(before.s7, own.s012, own.s3456);
        lowest->rows[i] = GREATER(moved, LESSER(own, (int8)row));
        before = own;
    }
    ++lowest->count;
}

// A bit for each point of a leaf that is in the ball, and low enough for the list.
INLINE uint hits_in(const Lowest* lowest, __global const float* leaves, __global const int* rows, uint leaf,
                    float3 centre, int bound) {
    const int8 is_near = leaf_distances(leaves + (size_t)leaf * LEAF_FLOATS, centre) < bound;
    return mask_bits(is_near & (vload8(leaf, rows) < lowest->rows[ROW_VECTORS - 1].s7));
}

INLINE void write_ball(const Lowest* lowest, uint k, __global int* ball) {
    const int spare = lowest->count ? lowest->rows[0].s0 : -1;
    int rows[8 * ROW_VECTORS];
    LIST_LOOP(uint i = 0; i < ROW_VECTORS; ++i) vstore8(lowest->rows[i] == NO_ROW ? (int8)spare : lowest->rows[i], i, rows);
    for (uint i = 0; i < k; ++i) ball[i] = rows[i];
}

#define BALL_PARAMETERS FOREST_PARAMETERS(forest, const), uint k, uint bound, uint begin, uint end, __global int* balls

// The centres are clouds as in forest.cl, but in plain rows. `shift` moves them to the forest's origin.
#define CENTRE_PARAMETERS __global const float* centres, __global const uint* offsets, uint size, float4 shift

INLINE uint cloud_of_row(__global const uint* offsets, uint size, uint clouds, uint row) {
    if (!offsets) return row / size;
    uint first = 0;
    for (uint length = clouds; length > 1; length -= length / 2) {
        if (offsets[first + length / 2] <= row) first += length / 2;
    }
    return first;
}

// Goes through the points in the order of their rows, until it has k.
__kernel void ball_brute(BALL_PARAMETERS, CENTRE_PARAMETERS) {
    const uint number = begin + get_global_id(0);
    if (number >= end) return;
    const Cloud cloud = CLOUD(forest, cloud_of_row(offsets, size, forest_clouds, number));
    const float3 centre = load_point(centres, number);
    __global int* ball = balls + (size_t)number * k;
    uint found = 0;
    for (uint first = 0, count = is_valid(centre) ? cloud.count : 0; first < count && found < k; first += BUCKET_POINTS) {
        __global const float* bucket = LEAVES(forest, cloud) + 3 * (size_t)first;
        ulong hits = 0;
        UNROLL for (uint i = 0; i < 8; ++i) {
            hits |= (ulong)mask_bits(leaf_distances(bucket + i * LEAF_FLOATS, centre + shift.xyz) < (int)bound) << 8 * i;
        }
        for (; hits && found < k; hits &= hits - 1) ball[found++] = cloud.first_row + first + 63 - clz(hits & -hits);
    }
    const int spare = found ? ball[0] : -1;
    for (; found < k; ++found) ball[found] = spare;
}

// Opens every box that the ball touches.
__kernel void ball_partitioned(BALL_PARAMETERS, CENTRE_PARAMETERS) {
    const uint number = begin + get_global_id(0);
    if (number >= end) return;
    const Cloud cloud = CLOUD(forest, cloud_of_row(offsets, size, forest_clouds, number));
    const float3 own = load_point(centres, number), centre = own + shift.xyz;
    __global const int* rows = ROWS(forest, cloud);
    Lowest lowest;
    clear(&lowest);
    uint stack[WALK_STACK];  // a node's number times 16, plus its level
    stack[0] = level_count(cloud);
    for (uint depth = is_valid(own); depth > 0;) {
        const uint top = stack[--depth], level = top % 16, node = top / 16;
        const size_t stored = LEVEL_STARTS(forest, cloud)[level - 1] + node;
        uint children = mask_bits(box_distances(NODES(forest, cloud) + stored * NODE_FLOATS, centre) < (int)bound);
        ulong hits = 0;
        while (children) {
            const uint child = take_bit(&children);
            if (level > 1) {
                stack[depth++] = (8 * node + child) * 16 + level - 1;
            } else {
                hits |= (ulong)hits_in(&lowest, LEAVES(forest, cloud), rows, 8 * node + child, centre, bound) << 8 * child;
            }
        }
        for (; hits; hits &= hits - 1) add_row(&lowest, rows[BUCKET_POINTS * node + 63 - clz(hits & -hits)]);
    }
    write_ball(&lowest, k, balls + (size_t)number * k);
}

// Adds the hits among the positions [first, last], but for those whose `seen_places` are [seen, seen + width].
INLINE void search_window(Lowest* lowest, __global const float* leaves, __global const int* rows, uint first, uint last,
                          float3 centre, int bound, __global const uint* seen_places, uint seen, uint width) {
    for (uint base = first / LEAF_POINTS * LEAF_POINTS; base <= last; base += 64) {
        ulong hits = 0;
        for (uint i = 0; i < 64 && base + i <= last; i += LEAF_POINTS) {
            hits |= (ulong)hits_in(lowest, leaves, rows, (base + i) / LEAF_POINTS, centre, bound) << i;
        }
        hits &= ~0ul << (max(first, base) - base) & ~0ul >> (63 - min(last - base, 63u));
        for (; hits; hits &= hits - 1) {
            const int row = rows[base + 63 - clz(hits & -hits)];
            if (!seen_places || seen_places[row] - seen > width) add_row(lowest, row);
        }
    }
}

// The centres are rows, `size` for each cloud. Without `shifted_places` there is no second order.
__kernel void ball_window(BALL_PARAMETERS, __global const int* centres, uint size, uint width,
                          __global const uint* places, __global const float* shifted_leaves,
                          __global const int* shifted_rows, __global const uint* shifted_places) {
    const uint number = begin + get_global_id(0);
    if (number >= end) return;
    const Cloud cloud = CLOUD(forest, number / size);
    const uint valid = VALID_POINTS(forest, cloud), row = centres[number];
    Lowest lowest;
    clear(&lowest);
    if (row - cloud.first_row < cloud.count && places[row] < valid) {
        const float3 centre = point_at(LEAVES(forest, cloud), places[row]);
        const uint first = WINDOW_START(int, places[row], width, valid);
        search_window(&lowest, LEAVES(forest, cloud), ROWS(forest, cloud), first, min(first + width, valid - 1), centre,
                      bound, 0, 0, 0);
        if (shifted_places) {
            const uint second = WINDOW_START(int, shifted_places[row], width, valid);
            search_window(&lowest, LEAVES(shifted, cloud), ROWS(shifted, cloud), second, min(second + width, valid - 1),
                          centre, bound, places, first, width);
        }
    }
    write_ball(&lowest, k, balls + (size_t)number * k);
}
