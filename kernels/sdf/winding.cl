// The generalised winding number: the mesh's solid angle over 4 pi.
//
// It is the signed count of the triangles straight above a point, plus a term for each edge of the mesh's
// rim. A closed mesh has no rim, and the count is exact: an edge gives both its triangles the same verdict,
// so no ray slips between them or hits both.

#include "sdf/tree.cl"

// What lies under a box of the tree.
typedef struct {
    float low_x, low_y, high_x, high_y, high_z;
    uint child;
} Shadow;

typedef struct {
    float xyz[9];  // a repeat that pads a leaf has all at 0
} Corners;

// Edges of the rim: closed loops, or a stretch of one. From afar they act as the chord of that stretch and a
// dipole. Its parts follow it, up to `next`.
typedef struct {
    float4 centre;  // w: the squared radius
    float4 area;    // over 4 pi. w: the squared distance from which the dipole will do
    float from[3], to[3];
    uint has_chord, next;
} RimPart;

// The point counts as a hair further along x and y, so that it is never straight under a vertex.
INLINE Vectors seen_from(Vectors point, __global const float* vertex) {
    return vectors(vertex[0] - point.x - 7.548777e-10f, vertex[1] - point.y - 5.698403e-10f, vertex[2] - point.z);
}

// The z of a cross product by Kahan's method, whose sign is exact.
INLINE floats turn_of(Vectors a, Vectors b) {
    const floats product = a.y * b.x;
    return fma(a.x, b.y, -product) + fma(-a.y, b.x, product);
}

// 1 or -1 where the edge crosses the positive x axis.
INLINE floats axis_crossing(Vectors a, Vectors b, floats turn) {
    const floats zero = 0;
    const ints rises = (a.y <= zero) & (b.y > zero) & (turn > zero), falls = (a.y > zero) & (b.y <= zero) & (turn < zero);
    return rises ? (floats)1 : falls ? (floats)-1 : zero;
}

INLINE floats crossing_above(__global const Corners* corners, Vectors point) {
    const Vectors a = seen_from(point, corners->xyz), b = seen_from(point, corners->xyz + 3),
                  c = seen_from(point, corners->xyz + 6);
    const floats ab = turn_of(a, b), bc = turn_of(b, c), ca = turn_of(c, a);
    const floats around = axis_crossing(a, b, ab) + axis_crossing(b, c, bc) + axis_crossing(c, a, ca);
    return fabs(bc) * a.z + fabs(ca) * b.z + fabs(ab) * c.z > 0 ? around : (floats)0;
}

INLINE floats crossings_above(__global const Shadow* shadows, __global const Corners* corners, Vectors point) {
    const floats hair_x = point.x + 2e-9f, hair_y = point.y + 2e-9f;
    floats crossings = 0;
    uint waiting[STACK_DEPTH];
    waiting[0] = 0;
    for (uint depth = 1; depth > 0;) {
        const uint node = waiting[--depth];
        if (node & IS_LEAF) {
            for (uint i = 0; i < LEAF_FACETS; ++i) crossings += crossing_above(corners + (node & ~IS_LEAF) + i, point);
            continue;
        }
        UNROLL for (uint i = 0; i < 4; ++i) {
            const Shadow shadow = shadows[4 * (size_t)node + i];
            waiting[depth] = shadow.child;
            depth += any_lane((hair_x >= shadow.low_x) & (point.x <= shadow.high_x) & (hair_y >= shadow.low_y) &
                              (point.y <= shadow.high_y) & (point.z <= shadow.high_z));
        }
    }
    return crossings;
}

// The length less z, without cancellation.
INLINE floats fall_of(Vectors a) {
    const floats flat = a.x * a.x + a.y * a.y, sum = sqrt(a.z * a.z + flat) + fabs(a.z);
    return a.z > 0 ? flat / sum : sum;
}

// The solid angle of the strip that hangs down from an edge for ever, over 4 pi. It jumps by 1 under the
// edge, just where the count of triangles jumps back.
INLINE floats edge_winding(Vectors a, Vectors b) {
    const floats turn = turn_of(a, b), tie = b.y > a.y ? (floats)-1e-30f : (floats)1e-30f;
    return -0.5f * M_1_PI_F * atan2(turn == 0 ? tie : turn, fall_of(a) * fall_of(b) + a.x * b.x + a.y * b.y);
}

INLINE floats rim_winding(__global const RimPart* parts, uint count, Vectors point) {
    floats winding = 0;
    for (uint i = 0; i < count;) {
        __global const RimPart* part = parts + i;
        if (part->next > i + 1) {
            const Vectors way = minus(vectors(part->centre.x, part->centre.y, part->centre.z), point);
            const floats flat = way.x * way.x + way.y * way.y, squared = way.z * way.z + flat;
            if (any_lane((squared <= part->area.w) | ((flat <= part->centre.w) & (way.z > 0)))) {
                ++i;
                continue;
            }
            winding += inner(way, vectors(part->area.x, part->area.y, part->area.z)) / (squared * sqrt(squared));
        }
        if (part->has_chord) winding += edge_winding(seen_from(point, part->from), seen_from(point, part->to));
        i = part->next;
    }
    return winding;
}
