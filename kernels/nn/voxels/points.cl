// Points into voxels.

#include "nn/lattice/batch.cl"
#include "spatial/points.cl"

// In voxels: far beyond any site, yet far from overflow.
#define FAR 0x1p40f

// Adds `offset` times a factor, given as the sum of two floats, to a position of whole voxels and a rest. The
// product's rounding is put back. The offset counts as the greatest number that could have been rounded to
// it, so that a point on a voxel's face is in the upper voxel whatever origin it was narrowed from.
INLINE void add_product(float offset, float4 factor, float4 correction, long4* whole, float4* rest) {
    const float4 product = offset * factor;
    const float4 error =
        fma((float4)offset, factor, -product) + offset * correction + fabs(product) * 0x1p-24f;
    const float4 near = clamp(product, -FAR, FAR), voxels = floor(near);
    *whole += convert_long4(voxels);
    *rest += (near - voxels) + clamp(error, -FAR, FAR);
}

// The points' origin lies at the whole voxels in `origin_high` and `origin_low`, plus `origin_rest`. A grid's
// `size` is 0 without bounds. Dropped points go to the cloud after the last.
__kernel void locate_points(__global const float* points, uint count, __global const uint* offsets,
                            uint cloud_count, int4 origin_high, uint4 origin_low, float4 origin_rest,
                            float4 per_x, float4 per_x_correction, float4 per_y, float4 per_y_correction,
                            float4 per_z, float4 per_z_correction, uint4 size, int corner,
                            __global int4* sites, __global uint* clouds) {
    const uint row = get_global_id(0);
    if (row >= count) return;
    const float3 point = load_point(points, row);
    bool is_kept = is_valid(point);
    long4 whole = convert_long4(origin_high) * 0x100000000L + convert_long4(origin_low);
    float4 rest = origin_rest;
    add_product(is_kept ? point.x : 0, per_x, per_x_correction, &whole, &rest);
    add_product(is_kept ? point.y : 0, per_y, per_y_correction, &whole, &rest);
    add_product(is_kept ? point.z : 0, per_z, per_z_correction, &whole, &rest);
    const int4 site = convert_int4(clamp(whole + convert_long4(floor(rest)), (long4)INT_MIN, (long4)INT_MAX));
    const uint4 place = as_uint4(site);
    if (size.w) is_kept &= (place.y < size.y) & (place.z < size.z) & (place.w < size.w);
    if (corner) is_kept &= coordinate_sum(site) < corner;
    sites[row] = site;
    clouds[row] = is_kept ? cloud_of_row(offsets, cloud_count, row) : cloud_count;
}

// `order` lists the points by site, and `places` counts the sites that start before each. `starts` gets where
// each site's points start there, and where the last one's end.
__kernel void assign_points(__global const uint* order, __global const uint* places, uint count,
                            uint site_count, __global int* site_of_point, __global uint* starts) {
    const uint i = get_global_id(0);
    if (i >= count) return;
    const uint site = places[i + 1] - 1;
    site_of_point[order[i]] = site < site_count ? (int)site : -1;
    if (places[i] == site) starts[site] = i;
    if (i + 1 == count && site < site_count) starts[site_count] = count;
}

// As Reduction.
#define MEAN 0
#define FIRST 2

// The sum is compensated, since one voxel may hold all of a scan's missing returns.
__kernel void reduce_features(__global const float* features, uint channels, __global const uint* order,
                              __global const uint* starts, uint site_count, uint reduction,
                              __global float* reduced) {
    const uint site = get_global_id(0) / channels, channel = get_global_id(0) % channels;
    if (site >= site_count) return;
    const uint begin = starts[site], end = reduction == FIRST ? begin + 1 : starts[site + 1];
    float sum = features[(size_t)order[begin] * channels + channel], lost = 0;
    for (uint i = begin + 1; i < end; ++i) {
        const float value = features[(size_t)order[i] * channels + channel] - lost, next = sum + value;
        lost = fabs(next) <= FLT_MAX ? (next - sum) - value : 0;
        sum = next;
    }
    reduced[get_global_id(0)] = reduction == MEAN && end - begin > 1 ? sum / (end - begin) : sum;
}
