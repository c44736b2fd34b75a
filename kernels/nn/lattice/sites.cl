// Sites between the caller's coordinates and the site table. `order` is the row of each sorted site, or null
// if the rows ascend.

#include "nn/lattice/batch.cl"

__kernel void load_sites(__global const int* coordinates, uint count, uint dimensions,
                         __global const uint* offsets, uint cloud_count, __global int4* sites,
                         __global uint* clouds) {
    const uint row = get_global_id(0);
    if (row >= count) return;
    __global const int* last = coordinates + ((size_t)row + 1) * dimensions - 1;
    sites[row] = (int4)(dimensions > 3 ? last[-3] : 0, dimensions > 2 ? last[-2] : 0, last[-1], last[0]);
    clouds[row] = cloud_of_row(offsets, cloud_count, row);
}

__kernel void store_sites(__global const int4* sites, __global const uint* order, uint count, uint dimensions,
                          __global int* coordinates) {
    const uint i = get_global_id(0);
    if (i >= count) return;
    const int4 site = sites[i];
    __global int* last = coordinates + ((size_t)(order ? order[i] : i) + 1) * dimensions - 1;
    if (dimensions > 3) last[-3] = site.x;
    if (dimensions > 2) last[-2] = site.y;
    last[-1] = site.z;
    last[0] = site.w;
}

INLINE bool site_precedes(int4 a, int4 b) {
    return (a.x < b.x) |
           ((a.x == b.x) & ((a.y < b.y) | ((a.y == b.y) & ((a.z < b.z) | ((a.z == b.z) & (a.w < b.w))))));
}

// As in site_table.hpp.
typedef struct {
    int4 low;
    int4 high;
    long largest_sum;
    long descents;
} Extent;

// Each work-item takes a run of rows. Those of the cloud after the last do not count.
__kernel void measure_sites(__global const int4* sites, __global const uint* clouds, uint count,
                            uint cloud_count, uint run_length, __global Extent* extents) {
    const uint run = get_global_id(0);
    if ((ulong)run * run_length >= count) return;
    Extent extent = {(int4)INT_MAX, (int4)INT_MIN, LONG_MIN, 0};
    for (uint i = run * run_length, end = min(count, i + run_length); i < end; ++i) {
        if (clouds[i] == cloud_count) continue;
        const int4 site = sites[i];
        extent.low = min(extent.low, site);
        extent.high = max(extent.high, site);
        extent.largest_sum = max(extent.largest_sum, coordinate_sum(site));
        if (i > 0 && clouds[i - 1] == clouds[i]) extent.descents += !site_precedes(sites[i - 1], site);
    }
    extents[run] = extent;
}

__kernel void append_sites(__global const int4* sites, __global const uint* clouds,
                           __global const uint* order, uint count, uint first_row, uint first_cloud,
                           __global int4* all_sites, __global uint* all_clouds, __global uint* all_order) {
    const uint i = get_global_id(0);
    if (i >= count) return;
    all_sites[first_row + i] = sites[i];
    all_clouds[first_row + i] = first_cloud + clouds[i];
    if (all_order) all_order[first_row + i] = first_row + (order ? order[i] : i);
}
