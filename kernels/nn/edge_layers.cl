// All layers of a centre's edges and their maximum, in one work-item. The edges never leave a CPU's cache.

#include "nn/edges.cl"

DEFINE_STRIP_ACCESS(__local, load_result, store_result)
#define SPACE __local
#include "primitives/tile.cl"

#define LAYER(name) __global const float16 *name##_panels, __global const float *name##_bias, \
                    uint name##_columns, float name##_slope

// A work-group is one work-item. `middle` has no columns in a network of two layers. `room` holds
// `block_rows` rows of the first and the middle layer, and one of the last, each in whole strips.
__kernel void edge_layers(uint begin, GRAPH, MATRIX(of_neighbor), MATRIX(of_centre), uint first_columns,
                          float first_slope, LAYER(middle), LAYER(last), uint block_rows,
                          __local float16* room, MATRIX(out)) {
    const uint centre = begin + get_global_id(0);
    const uint first_stride = STRIPS(first_columns) * STRIP;
    const uint middle_stride = STRIPS(middle_columns) * STRIP;
    __local float* first_rows = (__local float*)room;
    __local float* middle_rows = first_rows + block_rows * first_stride;
    __local float* best = middle_rows + block_rows * middle_stride;

    start_maximum(best, last_columns);
    const uint edges = EDGE_COUNT(centre);
    for (uint done = 0; done < edges; done += block_rows) {
        const uint rows = LESSER(block_rows, edges - done);
        for (uint row = 0; row < rows; ++row) {
            __global const float* neighbor = ROW(of_neighbor, EDGE_END(centre, done + row));
            for (uint c = 0; c < first_columns; c += STRIP) {
                const float16 sum = load_strip(neighbor + c, first_columns - c, 0) +
                                    load_strip(ROW(of_centre, centre) + c, first_columns - c, 0);
                vstore16(activate(sum, first_slope), 0, first_rows + row * first_stride + c);
            }
        }
        Block block = {.left = first_rows, .left_stride = first_stride, .rows = rows, .depth = first_columns};
        // A loop, so that the tiles are compiled once.
        _Pragma("nounroll") for (uint layer = middle_columns ? 0 : 1; layer < 2; ++layer) {
            const bool is_last = layer == 1;
            block.panels = is_last ? last_panels : middle_panels;
            block.bias = is_last ? last_bias : middle_bias;
            block.columns = is_last ? last_columns : middle_columns;
            block.negative_slope = middle_slope;
            block.keeps_maximum = is_last;
            block.result = is_last ? best : middle_rows;
            block.result_stride = middle_stride;
            multiply_block(&block);
            block.left = middle_rows;
            block.left_stride = middle_stride;
            block.depth = middle_columns;
        }
    }
    finish_maximum(best, last_columns, last_slope, ROW(out, centre));
}
