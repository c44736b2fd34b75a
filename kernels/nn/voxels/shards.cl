// The voxels that small triangles touch, by the separating axes of a triangle and a cube. A line is a
// triangle with two equal corners. Each axis bounds the cube's centre from both sides, so together they leave
// one run of each column of voxels.

#include "nn/lattice/collect.cl"

// As in shards.hpp.
typedef struct {
    float corners[3][3];  // from the centre of the first voxel
    float normal[3];
    int first[3];
    uchar extent[3];
    uint cloud;
} Shard;

// More than half a voxel, by what rounding could lose.
#define HALF_VOXEL 0.50002f

// A voxel (x, y, z) is kept where z lies from `least` to `most`, both less x * per_x + y * per_y, times
// `scale`.
typedef struct {
    float per_x, per_y, scale, least, most;
} Slab;

INLINE float along(float3 axis, float3 point) {
    return axis.x * point.x + axis.y * point.y + axis.z * point.z;
}

INLINE Slab slab_across(float3 axis, float3 a, float3 b, float3 c) {
    axis *= axis.z < 0 ? -1.0f : 1.0f;
    const float p = along(axis, a), q = along(axis, b), r = along(axis, c);
    // An axis that is level, or nothing at all, gives a run of everything or of nothing.
    const float reach = HALF_VOXEL * (fabs(axis.x) + fabs(axis.y) + axis.z) + 1e-15f;
    const Slab slab = {axis.x, axis.y, 1 / GREATER(axis.z, 1e-20f), LESSER(LESSER(p, q), r) - reach,
                       GREATER(GREATER(p, q), r) + reach};
    return slab;
}

INLINE float3 triple(__global const float* values) {
    return (float3)(values[0], values[1], values[2]);
}

__kernel void touch_shards(__global const Shard* shards, uint count, COLLECTOR_PARAMETERS) {
    if (get_global_id(0) >= count) return;
    Collector collector = NEW_COLLECTOR;
    __global const Shard* shard = shards + get_global_id(0);
    const float3 a = triple(shard->corners[0]), b = triple(shard->corners[1]), c = triple(shard->corners[2]);
    Slab slabs[10];
    UNROLL for (uint i = 0; i < 3; ++i) {
        const float3 edge = i == 0 ? b - a : i == 1 ? c - b : a - c;
        slabs[3 * i] = slab_across((float3)(0, -edge.z, edge.y), a, b, c);
        slabs[3 * i + 1] = slab_across((float3)(edge.z, 0, -edge.x), a, b, c);
        slabs[3 * i + 2] = slab_across((float3)(-edge.y, edge.x, 0), a, b, c);
    }
    slabs[9] = slab_across(triple(shard->normal), a, b, c);

    const int4 first = (int4)(0, shard->first[0], shard->first[1], shard->first[2]);
    const int width = shard->extent[0], depth = shard->extent[1], height = shard->extent[2];
    const uint cloud = shard->cloud;
    for (int x = 0; x < width; ++x) {
        for (int y = 0; y < depth; ++y) {
            float bottom = 0, top = height - 1;
            UNROLL for (uint i = 0; i < 10; ++i) {
                const float column = x * slabs[i].per_x + y * slabs[i].per_y;
                bottom = GREATER(bottom, (slabs[i].least - column) * slabs[i].scale);
                top = LESSER(top, (slabs[i].most - column) * slabs[i].scale);
            }
            if (bottom > top) continue;
            const int lowest = (int)bottom + ((int)bottom < bottom);
            collect_run(&collector, cloud, first + (int4)(0, x, y, lowest), first.w + (int)top);
        }
    }
    finish_collecting(&collector);
}
