// KEY: uint or ulong.

#include "spatial/grid.cl"
#include "spatial/points.cl"

// `grid` holds the corner, and the cells per unit of length.
__kernel void morton_codes(__global const float* points, uint count, float4 grid, __global KEY* codes) {
    const uint first = get_global_id(0) * LANES;
    if (first >= count) return;
    float x[LANES], y[LANES], z[LANES];
    FOR_EACH_LANE(lane) {
        const float3 point = load_point(points, min(first + lane, count - 1));
        x[lane] = point.x, y[lane] = point.y, z[lane] = point.z;
    }
    const float last = sizeof(KEY) == 4 ? 1023.0f : 2097151.0f;
    const ints cell_x = grid_cell(load_lanes(x), grid.x, grid.w, last);
    const ints cell_y = grid_cell(load_lanes(y), grid.y, grid.w, last);
    const ints cell_z = grid_cell(load_lanes(z), grid.z, grid.w, last);
    int low[LANES], middle[LANES], high[LANES];
    store_lanes(interleave(cell_x, cell_y, cell_z, 0), low);
    store_lanes(interleave(cell_x, cell_y, cell_z, 10), middle);
    store_lanes(interleave(cell_x, cell_y, cell_z, 20), high);
    FOR_EACH_LANE(lane) {
        const KEY code = (ulong)high[lane] << 60 | (ulong)middle[lane] << 30 | (ulong)low[lane];
        if (first + lane < count) codes[first + lane] = is_valid((float3)(x[lane], y[lane], z[lane])) ? code : ~(KEY)0;
    }
}
