// The signed distance to the triangles of one object. -DCLIMB=1 tries hill climbing before the tree.

#include "sdf/climb.cl"
#include "sdf/winding.cl"

#define SIGN_SOLID 0
#define SIGN_SHEET 1
#define SIGN_NONE 2
#define SIGN_HOLLOW 3  // the opposite of solid

typedef struct {
    __global const Shadow* shadows;
    __global const Corners* corners;
    __global const RimPart* rim;
    uint rim_parts;
    float4 half_sides;
    uint sign;
} Solid;

// What a lane knows of its last sample.
typedef struct {
    Vectors at;
    floats clearance;  // no triangle is nearer
    ints is_inside;
    ints slots;
} Trail;

INLINE ints is_inside(const Solid* solid, Vectors point, const Trail* last, floats squared_step) {
    if (solid->sign == SIGN_NONE) return 0;
    const ints in_box = (fabs(point.x) <= solid->half_sides.x) & (fabs(point.y) <= solid->half_sides.y) &
                        (fabs(point.z) <= solid->half_sides.z);
    const bool is_closed = solid->rim_parts == 0, is_sheet = solid->sign == SIGN_SHEET && !is_closed;
    const ints is_hollow = (ints)solid->sign == SIGN_HOLLOW;
    if (!is_sheet && !any_lane(in_box)) return is_hollow;
    if (is_closed) {
        const floats safe = last->clearance * 0.999f - 2e-6f;
        if (!any_lane(!((safe > 0) & (squared_step < safe * safe)))) return last->is_inside;
    }
    const floats crossings = crossings_above(solid->shadows, solid->corners, point);
    if (is_closed) return is_hollow ^ (crossings != 0);
    const floats winding = crossings + rim_winding(solid->rim, solid->rim_parts, point);
    return is_sheet ? winding > 0 : is_hollow ^ (in_box & (winding > 0.5f));
}

__kernel void exact_distances(SWEEP_PARAMETERS, __global const Box* boxes, __global const Facet* facets,
                              __global const Shadow* shadows, __global const Corners* corners,
                              __global const RimPart* rim, uint rim_parts, float4 half_sides, uint sign,
                              float warm_step, __global const float4* climbed, uint climbed_size,
                              uint climbed_nodes, __local float4* room, uint warm_start) {
    volatile __local uint queue;
    MESH_SPACE const Facet* near_facets = (MESH_SPACE const Facet*)stage(climbed, climbed_size, room, &queue);
    const Sweep sweep = SWEEP;
    const Solid solid = {shadows, corners, rim, rim_parts, half_sides, sign};
    const float to_frame = 1 / unit_length;
    FOR_EACH_TILE(number, &queue) {
        Trail last = {vectors(0, 0, 0), (floats)0, (ints)0, (ints)-1};
        for (Tile tile = tile_at(&sweep, number); tile.z < tile.end_z;) {
            const Packet packet = next_packet(&sweep, &tile);
            const floats so_far = distances_so_far(&sweep, &packet);
            floats limit = GREATER(so_far, (floats)0);
            Nearest nearest = {(floats)INFINITY, (ints)-1};
            ints inside = 0;
            const bool is_done = CLIMB && sign != SIGN_HOLLOW && !any_lane(last.is_inside) &&
                                 climb_facets(near_facets, (Graph)(near_facets + climbed_nodes), packet.at,
                                              warm_start ? max(last.slots, 0) : (ints)0, limit * to_frame, &nearest);
            if (!is_done) {
                const Vectors step = minus(packet.at, last.at);
                const floats squared_step = inner(step, step);
                inside = is_inside(&solid, packet.at, &last, squared_step);
                limit = inside ? (floats)band : limit;
                offer(&nearest, limit * to_frame * limit * to_frame, -1);
                const bool is_warm = !any_lane((last.slots < 0) | (squared_step > warm_step * warm_step));
                search_tree(boxes, facets, packet.at, is_warm, last.slots, &nearest);
            }
            const floats found = sqrt(nearest.squared) * unit_length;
            const ints is_found = (nearest.slots >= 0) & (found < limit);
            const floats distance = is_found ? found : limit;
            merge_distances(&sweep, &packet, so_far, inside ? 0 - distance : distance,
                            is_found ? nearest.slots : (ints)-1);
            const Trail trail = {packet.at, distance * to_frame, inside, nearest.slots};
            last = trail;
        }
    }
}
