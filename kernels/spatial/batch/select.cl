#include "spatial/points.cl"

__kernel void select_points(__global const float* points, uint point_count, __global const uint* rows, uint count,
                            __global float* selected) {
    const uint number = get_global_id(0);
    if (number >= count) return;
    vstore3(rows[number] < point_count ? load_point(points, rows[number]) : (float3)NAN, number, selected);
}
