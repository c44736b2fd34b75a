// Builds an index from points and their order.

#include "common/look_ahead.cl"
#include "spatial/bounds.cl"
#include "spatial/curve_order.cl"
#include "spatial/layout.cl"
#include "spatial/points.cl"

// `shift` moves the points to another origin.
__kernel void fill_leaves(__global const float* points, __global const uint* order, uint valid, uint padded,
                          float4 shift, __global float* leaves) {
    const uint position = get_global_id(0);
    if (position >= padded) return;
#if FETCHES_AHEAD
    if (position + 32 < valid) FETCH(points + 3 * (size_t)order[position + 32]);
#endif
    set_point(leaves, position, position < valid ? load_point(points, order[position]) + shift.xyz : (float3)INFINITY);
}

// Fills one level's nodes, a child for each work-item.
__kernel void fill_boxes(__global const float* leaves, uint from_leaves, uint first_child, uint children,
                         uint first_node, __global float* nodes) {
    const uint child = get_global_id(0);
    if (child < (children + 7) / 8 * 8) fill_box(leaves, from_leaves, first_child, children, first_node, nodes, child);
}
