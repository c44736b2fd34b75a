// The statistics of the spacings, and the marks that follow from them.
//
// RUN_LENGTH: the points that one work-item sums.

#include "spatial/layout.cl"

// How far the rounding of the coordinates, and of the arithmetic, can move a point's spacing.
INLINE float rounding_of(float3 point, float spacing) {
    return 0x1p-23f * (fabs(point.x) + fabs(point.y) + fabs(point.z)) + 0x1p-20f * spacing;
}

// The deviations are from `pivot`, so that their squares do not cancel, and in `unit`s, so that they neither
// overflow nor vanish.
typedef struct {
    float pivot, unit, deviations, squares, rounding;
} RunSums;

// The host joins the runs in double precision.
__kernel void sum_spacings(__global const float* leaves, __global const uint* rows, uint valid,
                           __global const float* spacings, __global RunSums* sums) {
    const uint begin = get_global_id(0) * RUN_LENGTH;
    if (begin >= valid) return;
    const uint end = min(valid, begin + RUN_LENGTH);
    float total = 0.0f, rounding = 0.0f;
    for (uint position = begin; position < end; ++position) {
        const float spacing = spacings[rows[position]];
        total += spacing;
        rounding += rounding_of(point_at(leaves, position), spacing);
    }
    const float pivot = total / (float)(end - begin), unit = GREATER(total, FLT_MIN), scale = 1.0f / unit;
    float2 sum = 0.0f, lost = 0.0f;  // Kahan's summation
    for (uint position = begin; position < end; ++position) {
        const float deviation = (spacings[rows[position]] - pivot) * scale;
        const float2 term = (float2)(deviation, deviation * deviation) - lost, next = sum + term;
        lost = next - sum - term;
        sum = next;
    }
    const RunSums result = {pivot, unit, sum.x, sum.y, rounding};
    sums[get_global_id(0)] = result;
}

// An invalid point's spacing is NaN, which exceeds nothing.
__kernel void mark_wide_spacings(__global const float* leaves, __global const uint* rows, uint count,
                                 __global const float* spacings, float threshold, float highest_mean,
                                 __global uchar* marks) {
    const uint position = get_global_id(0);
    if (position >= count) return;
    const uint row = rows[position];
    const float spacing = spacings[row];
    marks[row] = spacing > threshold && spacing - rounding_of(point_at(leaves, position), spacing) > highest_mean;
}
