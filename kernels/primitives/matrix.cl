// Copies and reductions of matrices.

#include "common/strips.cl"

// Each run of rows has a row of `bias`. `in` and `bias` may be null, which stands for zeros.
__kernel void copy_matrix(MATRIX(in), uint rows, uint columns, MATRIX(bias), uint run_rows,
                          float negative_slope, MATRIX(out)) {
    TAKE_STRIP(rows, columns);
    float16 values = in ? load_strip(ROW(in, row) + column, rest, 0) : 0;
    if (bias) values += load_strip(ROW(bias, row / run_rows) + column, rest, 0);
    store_strip(activate(values, negative_slope), ROW(out, row) + column, rest);
}

// Each block of each run gives a row: its maximum, or with a `weight` other than 0, its sum times that.
__kernel void pool_rows(MATRIX(in), uint run_rows, uint block_rows, float weight, uint rows, uint columns,
                        MATRIX(out)) {
    TAKE_STRIP(rows, columns);
    const uint blocks = (run_rows + block_rows - 1) / block_rows;
    const uint in_run = row % blocks * block_rows;
    const uint first = row / blocks * run_rows + in_run;
    float16 best = -INFINITY;
    float16 sum = 0;
    for (uint i = 0; i < min(block_rows, run_rows - in_run); ++i) {
        const float16 values = load_strip(ROW(in, first + i) + column, rest, 0);
        best = GREATER(values, best);
        sum += values;
    }
    store_strip(weight != 0 ? sum * weight : best, ROW(out, row) + column, rest);
}
