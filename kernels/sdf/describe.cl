// The gradient, closest point and triangle of the samples whose nearest object is this one.

// Each sample has a facet of its own, so lanes would share nothing.
#undef LANES
#define LANES 1

#include "sdf/facet.cl"

INLINE float3 way_from(const Facet facet, Vectors point) {
    const Gap gap = gap_to(facet, point);
    const float aside = gap.is_below ? gap.past_end : gap.past_end * gap.edge_x - gap.outward * gap.edge_y;
    const float up = gap.is_below ? gap.outward : gap.past_end * gap.edge_y + gap.outward * gap.edge_x;
    return (gap.is_left ? -aside : aside) * facet.to_x.xyz + up * facet.to_y.xyz + gap.height * facet.to_z.xyz;
}

// The three rows lead from the mesh's frame to the results'. Slots become the caller's triangles.
__kernel void describe_nearest(SWEEP_PARAMETERS, __global const Facet* facets, float facing, float4 back_x,
                               float4 back_y, float4 back_z, __global float* gradients,
                               __global float* closest_points) {
    const Sweep sweep = SWEEP;
    if (first_tile + get_global_id(0) >= end_tile) return;
    Tile tile = tile_at(&sweep, first_tile + get_global_id(0));
    const Packet packet = next_packet(&sweep, &tile);
    const int row = packet.rows;
    if (max(objects[row], 0) != (int)object) return;
    float3 gradient = packet.is_valid ? 0 : NAN, closest = NAN;
    if (slots[row] >= 0) {
        const Facet facet = facets[slots[row]];
        const float3 way = way_from(facet, packet.at);
        // On the surface the way is all rounding.
        const float3 rise = dot(way, way) < 1e-12f ? facing * facet.to_z.xyz
                                                   : normalize(distances[row] < 0 ? -way : way);
        gradient = (float3)(dot(back_x.xyz, rise), dot(back_y.xyz, rise), dot(back_z.xyz, rise));
        const Vectors foot = times(minus(packet.at, vectors(way.x, way.y, way.z)), unit_length);
        closest = (float3)(affine(back_x, foot), affine(back_y, foot), affine(back_z, foot));
        slots[row] = facet.triangle;
    }
    if (gradients) vstore3(gradient, row, gradients);
    if (closest_points) vstore3(closest, row, closest_points);
}
