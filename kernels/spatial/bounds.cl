#include "spatial/points.cl"

// For each piece (first position, count) of an order: the box of its valid points, and their number in the
// last float. Without `has_order`, positions are rows.
__kernel void piece_bounds(__global const float* points, __global const uint* order, uint has_order,
                           __global const uint2* pieces, uint piece_count, __global float4* bounds) {
    const uint number = get_global_id(0);
    if (number >= piece_count) return;
    const uint2 piece = pieces[number];
    float3 low = INFINITY, high = -INFINITY;
    uint valid = 0;
    for (uint position = piece.x; position < piece.x + piece.y; ++position) {
        const float3 point = load_point(points, has_order ? order[position] : position);
        if (!is_valid(point)) continue;
        low = LESSER(point, low);
        high = GREATER(point, high);
        ++valid;
    }
    bounds[2 * number] = (float4)(low, 0.0f);
    bounds[2 * number + 1] = (float4)(high, (float)valid);
}
