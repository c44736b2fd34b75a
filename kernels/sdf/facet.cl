// The distance to one triangle.

#include "sdf/sweep.cl"

// A triangle in a frame of its own. Its longest edge lies on the x axis, and its apex on the y axis, so both
// sides lean inward. The frame was found in double precision: slivers lose no accuracy, and nothing divides.
typedef struct {
    float4 to_x, to_y, to_z;  // z is the outward normal
    // For each side: its direction down from the apex as if it were on the right, its length, and how far
    // the base reaches that way.
    float4 left, right;
    float apex;
    int triangle;  // the caller's row
    int padding[2];
} Facet;

// The parts of the way from the triangle to a point, at right angles to each other.
typedef struct {
    floats height;
    floats past_end;  // along the nearest edge
    floats outward;   // away from it, in the triangle's plane
    floats edge_x, edge_y;  // that edge's direction, mirrored like the facet's
    ints is_left, is_below;
} Gap;

INLINE Gap gap_to(const Facet facet, Vectors point) {
    const floats zero = 0, x = affine(facet.to_x, point), y = affine(facet.to_y, point);
    Gap gap;
    gap.height = affine(facet.to_z, point);
    gap.is_left = x < zero;
    gap.is_below = y <= zero;
    gap.edge_x = gap.is_left ? (floats)facet.left.x : (floats)facet.right.x;
    gap.edge_y = gap.is_left ? (floats)facet.left.y : (floats)facet.right.y;
    const floats length = gap.is_left ? (floats)facet.left.z : (floats)facet.right.z;
    const floats reach = gap.is_left ? (floats)facet.left.w : (floats)facet.right.w;
    const floats aside = fabs(x), above = y - facet.apex;
    const floats along = aside * gap.edge_x + above * gap.edge_y, across = above * gap.edge_x - aside * gap.edge_y;
    const floats up_to_end = LESSER(along, length);
    gap.past_end = gap.is_below ? aside - LESSER(aside, reach) : along - GREATER(up_to_end, zero);
    gap.outward = gap.is_below ? y : GREATER(across, zero);
    return gap;
}

INLINE floats squared_gap(const Gap gap) {
    return gap.past_end * gap.past_end + gap.outward * gap.outward + gap.height * gap.height;
}

typedef struct {
    floats squared;
    ints slots;  // of the facets; -1 for none
} Nearest;

// Returns the lanes that took it.
INLINE ints offer(Nearest* nearest, floats squared, int slot) {
    const ints is_nearer = squared < nearest->squared;
    nearest->squared = LESSER(squared, nearest->squared);
    nearest->slots = is_nearer ? (ints)slot : nearest->slots;
    return is_nearer;
}
