#include "spatial/nearest.cl"
#include "spatial/principal_axes.cl"

// The k nearest points and then the query, as offsets from their mean, times `scale`.
INLINE void gather_neighborhood(Vectors* offsets, const Candidate* list, uint k, Vectors query, floats scale,
                                __global const float* leaves) {
    int positions[CAPACITY * LANES];
    NETWORK_LOOP(uint slot = 0; slot < CAPACITY; ++slot) {
        store_lanes(GREATER(list[slot].position, (ints)0), positions + slot * LANES);
    }
    Vectors sum = offsets[k] = vectors(0.0f, 0.0f, 0.0f);
    for (uint i = 0; i < k; ++i) {
        float x[LANES], y[LANES], z[LANES];
        FOR_EACH_LANE(lane) {
            __global const float* point = leaves + leaf_offset(positions[(CAPACITY - k + i) * LANES + lane]);
            x[lane] = point[0], y[lane] = point[8], z[lane] = point[16];
        }
        offsets[i] = times(minus(vectors(load_lanes(x), load_lanes(y), load_lanes(z)), query), scale);
        sum = plus(sum, offsets[i]);
    }
    const Vectors mean = times(sum, 1.0f / (float)(k + 1));
    for (uint i = 0; i <= k; ++i) offsets[i] = minus(offsets[i], mean);
}

// A flat set's least eigenvalue is the difference of large terms; this sum is not.
INLINE floats spread_along(Vectors axis, const Vectors* points, uint count) {
    floats sum = 0.0f;
    for (uint i = 0; i < count; ++i) sum += inner(points[i], axis) * inner(points[i], axis);
    return sum;
}

// Of the directions across a line, the nearest to `wanted`. If the line runs that way, the nearest to z, or
// else to y.
INLINE Vectors across(Vectors line, Vectors wanted) {
    Vectors side = crossed(line, wanted);
    side = either(inner(side, side) > 0x1p-20f, side, crossed(line, vectors(0.0f, 0.0f, 1.0f)));
    side = either(inner(side, side) > 0x1p-20f, side, crossed(line, vectors(0.0f, 1.0f, 0.0f)));
    return crossed(side, line);
}

// The plane's normal. A wall that leans by rounding alone is stood upright, or rounding would choose its side.
// It turns in the way that changes the fit least.
INLINE Vectors upright_if_wall(const Frame* frame, floats noise) {
    const Vectors normal = frame->axes[0], narrow = frame->axes[1], wide = frame->axes[2];
    const Vectors give = plus(times(narrow, narrow.z / frame->spreads[1]), times(wide, wide.z / frame->spreads[2]));
    Vectors upright = minus(normal, times(give, normal.z / give.z));
    upright.z = 0.0f;
    return either(normal.z * normal.z < LESSER(noise * give.z, (floats)0x1p-22f), upright, normal);
}

// Fits a plane to each query and its k nearest, so no table of neighbours is ever stored.
__kernel void normals(SEARCH_PARAMETERS, uint k, uint has_viewpoint, float4 viewpoint, __global float* directions,
                      __global float* curvatures) {
    const Packet packet = load_packet(query_leaves, valid_queries, begin + get_global_id(0) * LANES);
    Candidate list[CAPACITY];
    start_list(list, k, packet.is_valid ? (ints)FAR : (ints)0);
    FIND_NEAREST(list, &packet);
    if (packet.first >= end) return;

    // The power of two that brings the k-th distance near 1: half the exponent of its square, negated.
    const floats scale = packet.is_valid ? as_floats((190 - (list_bound(list) >> 24)) << 23) : (floats)0.0f;
    const Vectors query = vectors(packet.x, packet.y, packet.z);
    Vectors offsets[CAPACITY + 1];
    gather_neighborhood(offsets, list, k, query, scale, leaves);
    const Frame frame = principal_axes(offsets, k + 1);

    Vectors wanted = vectors(0.0f, 0.0f, 1.0f);
    if (has_viewpoint) {
        const Vectors sight = minus(vectors(viewpoint.x, viewpoint.y, viewpoint.z), query);
        wanted = either(inner(sight, sight) >= FLT_MIN, unit(sight), wanted);
    }
    // The spread that the rounding of the coordinates can give by itself.
    const floats rounding = 0x1p-24f * sqrt(inner(query, query)) * scale + 0x1p-21f;
    const floats noise = (float)(k + 1) * rounding * rounding;
    const ints is_plane = frame.spreads[1] > noise, is_line = frame.spreads[2] > noise;
    Vectors normal = either(is_line, across(frame.axes[2], wanted), wanted);
    normal = unit(either(is_plane, upright_if_wall(&frame, noise), normal));
    floats side = inner(normal, wanted);
    side = side != 0.0f ? side : normal.z != 0.0f ? normal.z : normal.y != 0.0f ? normal.y : normal.x;
    normal = times(normal, packet.is_valid ? (side < 0.0f ? (floats)-1.0f : (floats)1.0f) : (floats)NAN);
    const floats thickness = spread_along(frame.axes[0], offsets, k + 1);
    const floats share = thickness / (thickness + frame.spreads[1] + frame.spreads[2]);

    float x[LANES], y[LANES], z[LANES], curvature[LANES];
    store_lanes(normal.x + 0.0f, x), store_lanes(normal.y + 0.0f, y), store_lanes(normal.z + 0.0f, z);  // no -0
    store_lanes(packet.is_valid ? (is_plane ? LESSER(share, (floats)(1.0f / 3.0f)) : (floats)0.0f) : (floats)NAN, curvature);
    for (uint lane = 0; lane < LANES && packet.first + lane < end; ++lane) {
        const size_t row = query_rows[packet.first + lane];
        directions[3 * row] = x[lane], directions[3 * row + 1] = y[lane], directions[3 * row + 2] = z[lane];
        curvatures[row] = curvature[lane];
    }
}
