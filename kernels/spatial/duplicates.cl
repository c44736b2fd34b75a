// Coincident points share a cell of the curve, and a cell either holds at most CELL_POINTS points or nothing
// but copies of one. So a copy is never more than that far behind in the order.

#include "spatial/layout.cl"

INLINE bool coincide(float3 a, float3 b) {
    return (a.x == b.x) & (a.y == b.y) & (a.z == b.z);
}

// 1 for each position whose point has no earlier copy, and a closing 0 at `valid`.
__kernel void mark_distinct(__global const float* leaves, uint valid, __global uint* marks) {
    const uint first = get_global_id(0) * LANES;
    if (first > valid) return;
    ints is_copy = 0;
    if (first < valid) {
        __global const float* own = leaves + leaf_offset(first);
        const floats x = load_lanes(own), y = load_lanes(own + 8), z = load_lanes(own + 16);
        const ints positions = LANE_NUMBERS + (int)first;
        for (uint other = first - min(first, (uint)CELL_POINTS); other + 1 < first + LANES; ++other) {
            const float3 point = point_at(leaves, other);
            is_copy |= (x == point.x) & (y == point.y) & (z == point.z) & (positions > (int)other);
        }
    }
    int copies[LANES];
    store_lanes(is_copy, copies);
    FOR_EACH_LANE(lane) {
        if (first + lane <= valid) marks[first + lane] = first + lane < valid && !copies[lane];
    }
}

// `ranks` holds the prefix sums of the marks.
INLINE bool is_distinct(__global const uint* ranks, uint position) {
    return ranks[position + 1] != ranks[position];
}

__kernel void mark_copies(__global const uint* rows, uint valid, uint count, __global const uint* ranks,
                          __global uchar* marks) {
    const uint position = get_global_id(0);
    if (position < count) marks[rows[position]] = position < valid && !is_distinct(ranks, position);
}

// Packs the distinct points into leaves of their own, whose rows are their ranks. It takes 8 work-items past
// `valid`, for the padding.
__kernel void keep_distinct(__global const float* leaves, uint valid, __global const uint* ranks,
                            __global float* kept_leaves, __global uint* kept_rows) {
    const uint position = get_global_id(0);
    if (position >= valid) {
        const uint padding = ranks[valid] + position - valid;
        if (padding < (ranks[valid] + 7) / 8 * 8) set_point(kept_leaves, padding, INFINITY);
    } else if (is_distinct(ranks, position)) {
        set_point(kept_leaves, ranks[position], point_at(leaves, position));
        kept_rows[ranks[position]] = ranks[position];
    }
}

// Gives every point, at the caller's row, the value of its first copy.
__kernel void spread_to_copies(__global const float* leaves, __global const uint* rows, uint valid, uint count,
                               __global const uint* ranks, __global const float* kept_values, __global float* values) {
    const uint position = get_global_id(0);
    if (position >= count) return;
    if (position >= valid) {
        values[rows[position]] = NAN;
        return;
    }
    // Right for a distinct point, and for a long run of copies.
    uint rank = ranks[position + 1] - 1;
    if (!is_distinct(ranks, position)) {
        const float3 point = point_at(leaves, position);
        for (uint other = position - min(position, (uint)CELL_POINTS); other < position; ++other) {
            if (is_distinct(ranks, other) && coincide(point_at(leaves, other), point)) rank = ranks[other];
        }
    }
    values[rows[position]] = kept_values[rank];
}
