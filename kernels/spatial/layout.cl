// How an index lies in memory.
//
// Points are in curve order, in leaves of 8: x[8], y[8], z[8]. Invalid points and padding come last, at
// infinity. The tree over them is implicit: node n of level 1 has leaves 8n to 8n + 7 as its children, and
// so on up to one root. A node holds its children's boxes: low x[8], y[8], z[8], then high x[8], y[8], z[8].
// A missing child's box is a point at infinity.

#include "common/lanes.cl"

#define LEAF_POINTS 8
#define LEAF_FLOATS 24
#define NODE_FLOATS 48

// Where the x of a position is; its y and z follow at steps of 8.
INLINE size_t leaf_offset(uint position) {
    return (size_t)(position / LEAF_POINTS) * LEAF_FLOATS + position % LEAF_POINTS;
}

INLINE float3 point_at(__global const float* leaves, uint position) {
    __global const float* x = leaves + leaf_offset(position);
    return (float3)(x[0], x[8], x[16]);
}

INLINE void set_point(__global float* leaves, uint position, float3 point) {
    __global float* x = leaves + leaf_offset(position);
    x[0] = point.x, x[8] = point.y, x[16] = point.z;
}

// Fills one child's box among a level's nodes, which start at `first_node`. The children are leaves, or else
// the nodes from `first_child` on.
INLINE void fill_box(__global const float* leaves, bool from_leaves, uint first_child, uint children,
                     uint first_node, __global float* nodes, uint child) {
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
