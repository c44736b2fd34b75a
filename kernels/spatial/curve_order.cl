// Orders points along a curve. A "stretch" is a range of the order that is sorted within its own
// box: first the whole cloud, and then each cell that was too crowded to order its points.

#include "spatial/grid.cl"
#include "spatial/points.cl"

typedef struct {
    uint position;  // where it starts in the order
    uint item;      // where it starts among the keys of this round
    float corner_x, corner_y, corner_z;
    float cells_per_unit;
} Stretch;

INLINE uint stretch_of(__global const Stretch* stretches, uint stretch_count, uint item) {
    uint first = 0;
    for (uint length = stretch_count; length > 1; length -= length / 2) {
        if (stretches[first + length / 2].item <= item) first += length / 2;
    }
    return first;
}

// A key is the stretch's number above 3 * `bits` bits of curve. Invalid points get the number after the last.
__kernel void curve_keys(__global const float* points, __global const uint* order, uint has_order, uint first_row,
                         __global const Stretch* stretches, uint stretch_count, uint count, uint bits, uint is_hilbert,
                         __global ulong* keys, __global uint* rows) {
    const uint first = get_global_id(0) * LANES;
    if (first >= count) return;
    float x[LANES], y[LANES], z[LANES];
    uint numbers[LANES];
    FOR_EACH_LANE(lane) {
        const uint item = min(first + lane, count - 1);
        const uint number = stretch_of(stretches, stretch_count, item);
        const Stretch stretch = stretches[number];
        const uint row = has_order ? order[stretch.position + item - stretch.item] : first_row + item;
        const float3 point = load_point(points, row);
        x[lane] = (point.x - stretch.corner_x) * stretch.cells_per_unit;
        y[lane] = (point.y - stretch.corner_y) * stretch.cells_per_unit;
        z[lane] = (point.z - stretch.corner_z) * stretch.cells_per_unit;
        numbers[lane] = is_valid(point) ? number : stretch_count;
        rows[item] = row;
    }
    const float last = (float)((1 << bits) - 1);
    ints cell_x = grid_cell(load_lanes(x), 0.0f, 1.0f, last);
    ints cell_y = grid_cell(load_lanes(y), 0.0f, 1.0f, last);
    ints cell_z = grid_cell(load_lanes(z), 0.0f, 1.0f, last);
    follow_curve(&cell_x, &cell_y, &cell_z, bits, is_hilbert);
    int low[LANES], high[LANES];
    store_lanes(interleave(cell_x, cell_y, cell_z, 0), low);
    store_lanes(interleave(cell_x, cell_y, cell_z, 10), high);
    FOR_EACH_LANE(lane) {
        keys[min(first + lane, count - 1)] = (ulong)numbers[lane] << 3 * bits | (ulong)high[lane] << 30 | (ulong)low[lane];
    }
}

// Puts the sorted rows of a later round back into the order.
__kernel void place_rows(__global const uint* rows, uint count, __global const Stretch* stretches,
                         uint stretch_count, __global uint* order) {
    const uint item = get_global_id(0);
    if (item >= count) return;
    const Stretch stretch = stretches[stretch_of(stretches, stretch_count, item)];
    order[stretch.position + item - stretch.item] = rows[item];
}

// Lists (first item, count) for each run of more than `most` equal keys, in no set order. Such a run holds
// two neighbouring multiples of most / 2, so only those are probed.
__kernel void find_crowded_cells(__global const ulong* keys, uint count, uint most, __global uint* found,
                                 __global uint2* cells) {
    const uint step = most / 2;
    const ulong probe = (ulong)get_global_id(0) * step;
    if (probe + step >= count) return;
    const ulong key = keys[probe];
    if (keys[probe + step] != key || (probe > 0 && keys[probe - step] == key)) return;
    uint begin = probe;
    while (begin > 0 && keys[begin - 1] == key) --begin;
    uint last = probe;
    for (uint length = count - last; length > 1; length -= length / 2) {
        if (keys[last + length / 2] == key) last += length / 2;
    }
    if (last - begin >= most) cells[atomic_inc(found)] = (uint2)(begin, last - begin + 1);
}
