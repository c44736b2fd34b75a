// The unsigned distance to the nearest vertex of one object: by trying all, or with -DCLIMB=1 by hill climbing.

#include "sdf/facet.cl"
#include "sdf/staging.cl"

INLINE Nearest try_all_vertices(MESH_SPACE const float4* vertices, uint count, Vectors point) {
    Nearest nearest = {(floats)INFINITY, (ints)-1};
    for (uint i = 0; i < count; ++i) {
        const Vectors way = minus(point, vectors(vertices[i].x, vertices[i].y, vertices[i].z));
        offer(&nearest, way.x * way.x + way.y * way.y + way.z * way.z, i);
    }
    return nearest;
}

INLINE float squared_way(float4 vertex, float x, float y, float z) {
    return (x - vertex.x) * (x - vertex.x) + (y - vertex.y) * (y - vertex.y) + (z - vertex.z) * (z - vertex.z);
}

// Each lane moves to its vertex's nearest neighbour until none is nearer.
INLINE Nearest climb_vertices(MESH_SPACE const float4* vertices, Graph edges, Vectors point, ints start) {
    float x[LANES], y[LANES], z[LANES], squared[LANES];
    int tops[LANES];
    store_lanes(point.x, x), store_lanes(point.y, y), store_lanes(point.z, z), store_lanes(start, tops);
    for (uint lane = 0; lane < LANES; ++lane) {
        int best = tops[lane];
        float least = squared_way(vertices[best], x[lane], y[lane], z[lane]);
        for (int here = -1; here != best;) {
            here = best;
            for (uint i = edges[here]; i < edges[here + 1]; ++i) {
                const float other = squared_way(vertices[edges[i]], x[lane], y[lane], z[lane]);
                best = other < least ? (int)edges[i] : best;
                least = LESSER(other, least);
            }
        }
        tops[lane] = best, squared[lane] = least;
    }
    const Nearest nearest = {load_lanes(squared), load_lanes(tops)};
    return nearest;
}

__kernel void vertex_distances(SWEEP_PARAMETERS, __global const float4* climbed, uint climbed_size, uint count,
                               __local float4* room, uint warm_start) {
    volatile __local uint queue;
    MESH_SPACE const float4* vertices = stage(climbed, climbed_size, room, &queue);
    const Sweep sweep = SWEEP;
    FOR_EACH_TILE(number, &queue) {
        ints start = 0;
        for (Tile tile = tile_at(&sweep, number); tile.z < tile.end_z;) {
            const Packet packet = next_packet(&sweep, &tile);
            const Nearest nearest = CLIMB ? climb_vertices(vertices, (Graph)(vertices + count), packet.at, start)
                                          : try_all_vertices(vertices, count, packet.at);
            if (warm_start) start = nearest.slots;
            const floats found = sqrt(nearest.squared) * unit_length;
            merge_distances(&sweep, &packet, distances_so_far(&sweep, &packet), LESSER(found, (floats)band),
                            found < band ? nearest.slots : (ints)-1);
        }
    }
}
