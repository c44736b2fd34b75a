// Counts the triangles that have an edge through another.

#undef LANES
#define LANES 1

#include "sdf/winding.cl"

// In the mesh's frame. An edge that ends this near a triangle's plane only touches it.
#define TOUCH 2e-6f

INLINE float3 corners_along(float4 row, const Vectors* corners) {
    return (float3)(affine(row, corners[0]), affine(row, corners[1]), affine(row, corners[2]));
}

INLINE bool is_beyond(float3 places, float half_side) {
    return all(places > half_side + TOUCH) || all(places < -half_side - TOUCH);
}

// At a T-junction an edge runs through a corner of a triangle, and is no fault.
INLINE bool meets_corner(Vectors from, Vectors to, __global const Corners* other) {
    const Vectors direction = unit(minus(to, from));
    bool meets = false;
    UNROLL for (uint i = 0; i < 9; i += 3) {
        const Vectors aside = crossed(minus(vectors(other->xyz[i], other->xyz[i + 1], other->xyz[i + 2]), from), direction);
        meets |= inner(aside, aside) < TOUCH * TOUCH;
    }
    return meets;
}

INLINE bool passes_through(const Facet facet, __global const Corners* its_corners, const Vectors* corners) {
    bool passes = false;
    UNROLL for (uint i = 0; i < 3; ++i) {
        const Vectors from = corners[i], to = corners[(i + 1) % 3];
        const float start = affine(facet.to_z, from), end = affine(facet.to_z, to);
        if (fmin(start, end) >= -TOUCH || fmax(start, end) <= TOUCH) continue;
        const Gap gap = gap_to(facet, plus(from, times(minus(to, from), start / (start - end))));
        passes |= fabs(gap.past_end) + fabs(gap.outward) < TOUCH / 16 && !meets_corner(from, to, its_corners);
    }
    return passes && facet.apex > TOUCH;
}

__kernel void count_crossings(__global const Box* boxes, __global const Facet* facets,
                              __global const Corners* all_corners, uint begin, uint end, __global uint* count) {
    const uint slot = begin + get_global_id(0);
    if (slot >= end) return;
    __global const float* xyz = all_corners[slot].xyz;
    const Vectors corners[3] = {vectors(xyz[0], xyz[1], xyz[2]), vectors(xyz[3], xyz[4], xyz[5]),
                                vectors(xyz[6], xyz[7], xyz[8])};
    uint waiting[STACK_DEPTH];
    waiting[0] = 0;
    bool crosses = false;
    for (uint depth = 1; depth > 0 && !crosses;) {
        const uint node = waiting[--depth];
        for (uint i = 0; i < 4; ++i) {
            if (node & IS_LEAF) {
                const uint other = (node & ~IS_LEAF) + i;
                crosses |= passes_through(facets[other], all_corners + other, corners);
                continue;
            }
            const Box box = boxes[4 * (size_t)node + i];
            waiting[depth] = box.child;
            depth += !(is_beyond(corners_along(box.to_x, corners), box.half_x) ||
                       is_beyond(corners_along(box.to_y, corners), box.half_y) ||
                       is_beyond(corners_along(box.to_z, corners), box.half_z));
        }
    }
    if (crosses) atomic_inc(count);
}
