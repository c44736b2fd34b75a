// The tiled matrix product.

#define SPACE __global
#define load_result load_strip
#define store_result store_strip
#include "primitives/tile.cl"

// A work-item for each step of each panel. Neighbouring ones take 16 steps and then the next panel, so that
// both sides are visited in long runs. Columns past the last are zero.
__kernel void pack_panels(MATRIX(right), uint is_transposed, uint depth, uint columns, __global float16* panels) {
    const uint item = get_global_id(0);
    const uint step = item / STRIP / STRIPS(columns) * STRIP + item % STRIP;
    const uint column = item / STRIP % STRIPS(columns) * STRIP;
    if (step >= depth) return;
    panels += (size_t)(column / STRIP) * depth + step;
    if (!is_transposed) {
        *panels = load_strip(ROW(right, step) + column, columns - column, 0);
        return;
    }
    float values[STRIP];
    UNROLL for (uint i = 0; i < STRIP; ++i) values[i] = column + i < columns ? ROW(right, column + i)[step] : 0;
    *panels = vload16(0, values);
}

// A work-item for each block. Rows come in runs, each with a row of `bias`, and no block crosses one.
// With keeps_maximum, each row of blocks gives one row of `out`.
__kernel void multiply(uint begin, uint end, MATRIX(left), uint run_rows, uint block_rows, uint depth,
                       __global const float16* panels, uint columns, uint block_columns, MATRIX(bias),
                       float negative_slope, uint keeps_maximum, MATRIX(out)) {
    const uint item = begin + get_global_id(0);
    if (item >= end) return;
    const uint across = (columns + block_columns - 1) / block_columns;
    const uint down = (run_rows + block_rows - 1) / block_rows;
    const uint column = item % across * block_columns;
    const uint run = item / across / down;
    const uint in_run = item / across % down * block_rows;
    const uint row = run * run_rows + in_run;
    const Block block = {.left = ROW(left, row),
                         .left_stride = left_stride,
                         .rows = min(block_rows, run_rows - in_run),
                         .depth = depth,
                         .panels = panels + (size_t)(column / STRIP) * depth,
                         .columns = min(block_columns, columns - column),
                         .bias = bias ? ROW(bias, run) + column : 0,
                         .negative_slope = negative_slope,
                         .keeps_maximum = keeps_maximum,
                         .result = ROW(out, keeps_maximum ? item / across : row) + column,
                         .result_stride = out_stride};
    if (keeps_maximum) start_maximum(block.result, block.columns);
    multiply_block(&block);
    if (keeps_maximum) finish_maximum(block.result, block.columns, negative_slope, block.result);
}
