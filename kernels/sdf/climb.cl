// The nearest triangle of a convex mesh, by hill climbing.
//
// A point in front of a triangle is outside, and then a triangle that none of its ring beats is the nearest.
// Inside, and on the far side, the distance has false minima: those points are left to the tree.

#include "sdf/facet.cl"
#include "sdf/staging.cl"

#define ALL_LANES ((1u << LANES) - 1)
// Triangles that share the nearest point differ by this factor in rounding.
#define ROUNDING 1.0000004f
// Farther away, in the mesh's frame, a step could gain less than that.
#define FARTHEST_CLIMB 8.0f

// `which` is not empty.
INLINE int value_in_first(uint which, ints values) {
    int lanes[LANES];
    store_lanes(values, lanes);
    return lanes[31 - clz(which & -which)];
}

// Each ring is tried on all lanes, since their ways mostly coincide. Nothing beyond `limit` is of interest.
// Returns whether every lane has its answer.
INLINE bool climb_facets(MESH_SPACE const Facet* facets, Graph rings, Vectors point, ints start, floats limit,
                         Nearest* nearest) {
    nearest->squared = INFINITY;
    nearest->slots = start;
    floats height = -1;
    ints is_top = 0;
    for (uint climbing = ALL_LANES; climbing != 0; climbing = ~lane_bits(is_top) & ALL_LANES) {
        const int slot = value_in_first(climbing, nearest->slots);
        const uint first = rings[slot], end = rings[slot + 1];
        if (first == end) return false;
        Gap gap = gap_to(facets[slot], point);
        const floats own = squared_gap(gap), before = nearest->squared;
        height = offer(nearest, own, slot) ? gap.height : height;
        for (uint i = first; i < end; ++i) {
            const int other = rings[i];
            gap = gap_to(facets[other], point);
            height = offer(nearest, squared_gap(gap), other) ? gap.height : height;
        }
        const floats slack = nearest->squared * ROUNDING;
        // No part of the mesh is nearer than a triangle's plane.
        const ints is_bounded = (height > limit) | ((height > 0) & (nearest->squared <= height * height));
        is_top = (is_top & (before <= slack)) | !(own > slack) | is_bounded;
    }
    return !any_lane(!((height > limit) | ((height > 0) & (nearest->squared < FARTHEST_CLIMB * FARTHEST_CLIMB))));
}
