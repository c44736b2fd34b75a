// Builds an index from points and their order.

#include "spatial/bounds.cl"
#include "spatial/curve_order.cl"
#include "spatial/layout.cl"
#include "spatial/points.cl"

// `shift` moves the points to another origin.
__kernel void fill_leaves(__global const float* points, __global const uint* order, uint valid, uint padded,
                          float4 shift, __global float* leaves) {
    const uint position = get_global_id(0);
    if (position >= padded) return;
    set_point(leaves, position, position < valid ? load_point(points, order[position]) + shift.xyz : (float3)INFINITY);
}

// Fills one level's nodes, a child for each work-item. The children are leaves, or else the nodes from
// `first_child` on.
__kernel void fill_boxes(__global const float* leaves, uint from_leaves, uint first_child, uint children,
                         uint first_node, __global float* nodes) {
    const uint child = get_global_id(0);
    if (child >= (children + 7) / 8 * 8) return;
    __global const float* lows = from_leaves ? leaves + (size_t)child * LEAF_FLOATS
                                             : nodes + (size_t)(first_child + child) * NODE_FLOATS;
    __global const float* highs = from_leaves ? lows : lows + 24;
    __global float* box = nodes + (size_t)(first_node + child / 8) * NODE_FLOATS + child % 8;
    UNROLL for (uint axis = 0; axis < 3; ++axis) {
        float low = INFINITY, high = INFINITY;
        if (child < children) {
            const float8 upper = vload8(axis, highs);
            low = least_of_8(vload8(axis, lows));
            high = greatest_of_8(upper < INFINITY ? upper : (float8)low);
        }
        box[8 * axis] = low;
        box[8 * axis + 24] = high;
    }
}
