// The nearest triangle, through a tree of oriented boxes.
//
// A box that is turned to fit a patch of surface is thin, so even from afar few boxes are nearer than the
// nearest triangle. Node 0 is the root. A node is four boxes, and a leaf four facets.

#include "sdf/facet.cl"

#define LEAF_FACETS 4
#define IS_LEAF 0x80000000u  // the rest of such a child is its first slot
#define STACK_DEPTH 44       // three siblings wait at each level

typedef struct {
    float4 to_x, to_y, to_z;  // to the box's frame
    float half_x, half_y, half_z;  // minus infinity where there is no child
    uint child;
} Box;

INLINE floats squared_distance_to(const Box box, Vectors point) {
    const floats zero = 0;
    floats x = fabs(affine(box.to_x, point)) - box.half_x;
    floats y = fabs(affine(box.to_y, point)) - box.half_y;
    floats z = fabs(affine(box.to_z, point)) - box.half_z;
    x = GREATER(x, zero), y = GREATER(y, zero), z = GREATER(z, zero);
    return x * x + y * y + z * z;
}

#define PUSH_CHILD(i) \
    waiting[depth] = children[i].child, waiting_squared[depth] = squared[i], depth += any_lane(squared[i] < nearest->squared)

// Improves on `nearest`. With `is_warm`, the seeds are the slots that a packet close by found. They bound the
// search so well that ordering the boxes would cost more than it saves.
INLINE void search_tree(__global const Box* boxes, __global const Facet* facets, Vectors point, bool is_warm,
                        ints seeds, Nearest* nearest) {
    if (is_warm) {
        int slots[LANES];
        store_lanes(seeds, slots);
        UNROLL for (uint lane = 0; lane < LANES; lane += 7) {
            offer(nearest, squared_gap(gap_to(facets[slots[lane]], point)), slots[lane]);
        }
    }
    uint waiting[STACK_DEPTH];
    floats waiting_squared[STACK_DEPTH];
    waiting[0] = 0, waiting_squared[0] = 0;
    for (uint depth = 1; depth > 0;) {
        const uint node = waiting[--depth];
        if (!any_lane(waiting_squared[depth] < nearest->squared)) continue;
        if (node & IS_LEAF) {
            const uint first = node & ~IS_LEAF;
            UNROLL for (uint i = 0; i < LEAF_FACETS; ++i) {
                offer(nearest, squared_gap(gap_to(facets[first + i], point)), first + i);
            }
            continue;
        }
        __global const Box* children = boxes + 4 * (size_t)node;
        floats squared[4];
        UNROLL for (uint i = 0; i < 4; ++i) squared[i] = squared_distance_to(children[i], point);
        if (is_warm) {
            UNROLL for (uint i = 0; i < 4; ++i) PUSH_CHILD(i);
            continue;
        }
        uint closest = 0;
        float least = INFINITY;
        UNROLL for (uint i = 0; i < 4; ++i) {
            closest = first_lane(squared[i]) < least ? i : closest;
            least = LESSER(first_lane(squared[i]), least);
        }
        // The closest comes off the stack first, and then the one from the same half.
        UNROLL for (uint turn = 0; turn < 4; ++turn) PUSH_CHILD(closest ^ (3 - turn));
    }
}
