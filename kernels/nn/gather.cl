// Kernels that fetch rows by index.

#include "nn/edges.cl"

__kernel void group_rows(MATRIX(features), uint feature_rows, __global const int* indices, uint rows,
                         uint columns, MATRIX(out)) {
    TAKE_STRIP(rows, columns);
    const uint index = indices[row];
    store_strip(index < feature_rows ? load_strip(ROW(features, index) + column, rest, 0) : 0,
                ROW(out, row) + column, rest);
}

// With `adds`, the blend is added to what `out` holds.
__kernel void blend_rows(MATRIX(features), uint feature_rows, __global const int* indices,
                         __global const float* distances, uint k, uint adds, float negative_slope, uint rows,
                         uint columns, MATRIX(out)) {
    TAKE_STRIP(rows, columns);
    float16 sum = 0;
    float weights = 0;
    for (size_t slot = (size_t)row * k; slot < (size_t)row * k + k; ++slot) {
        const uint index = indices[slot];
        if (index >= feature_rows) continue;
        const float weight = 1 / (distances[slot] * distances[slot] + 1e-8f);
        sum += weight * load_strip(ROW(features, index) + column, rest, 0);
        weights += weight;
    }
    sum *= weights > 0 ? 1 / weights : NAN;
    if (adds) sum += load_strip(ROW(out, row) + column, rest, 0);
    store_strip(activate(sum, negative_slope), ROW(out, row) + column, rest);
}

// A row of `out` for every slot of every centre from `first_centre` on. Empty slots repeat the first.
__kernel void gather_edges(GRAPH, uint first_centre, MATRIX(of_neighbor), MATRIX(of_centre),
                           float negative_slope, uint rows, uint columns, MATRIX(out)) {
    TAKE_STRIP(rows, columns);
    const uint centre = first_centre + row / (listed + with_self);
    uint edge = row % (listed + with_self);
    if (edge >= with_self && neighbors[(size_t)centre * listed + edge - with_self] < 0) edge = 0;
    const float16 sum = load_strip(ROW(of_neighbor, EDGE_END(centre, edge)) + column, rest, 0) +
                        load_strip(ROW(of_centre, centre) + column, rest, 0);
    store_strip(activate(sum, negative_slope), ROW(out, row) + column, rest);
}

// The maximum of a lone layer over each centre's edges.
__kernel void max_of_edges(GRAPH, MATRIX(of_neighbor), MATRIX(of_centre), float negative_slope, uint rows,
                           uint columns, MATRIX(out)) {
    TAKE_STRIP(rows, columns);
    float16 best = load_strip(ROW(of_neighbor, EDGE_END(row, 0)) + column, rest, 0);
    for (uint slot = 0; slot < listed; ++slot) {
        const int neighbor = neighbors[(size_t)row * listed + slot];
        if (neighbor < 0) break;
        const float16 next = load_strip(ROW(of_neighbor, neighbor) + column, rest, 0);
        best = GREATER(next, best);
    }
    store_strip(activate(best + load_strip(ROW(of_centre, row) + column, rest, 0), negative_slope),
                ROW(out, row) + column, rest);
}

// A work-item for each index, which counts those of its row that come before it. As unsigned, -1 is last.
__kernel void sort_rows(__global const uint* indices, uint count, uint k, __global uint* sorted) {
    const uint item = get_global_id(0);
    if (item >= count) return;
    const uint slot = item % k;
    __global const uint* row = indices + (item - slot);
    const uint mine = row[slot];
    uint before = 0;
    for (uint i = 0; i < k; ++i) before += (row[i] < mine) | ((row[i] == mine) & (i < slot));
    sorted[item - slot + before] = mine;
}
