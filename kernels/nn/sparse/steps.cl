// The steps before and after a convolution's product.

#include "nn/sparse/features.cl"

// Rows of Q. An empty tap reads the ground state, or without one, zeros. A row past the table is all empty.
__kernel void gather_rows(__global const int* table, uint table_rows, uint taps, uint first_row, MATRIX(in),
                          MATRIX(ground), uint slots, uint inputs, MATRIX(q)) {
    TAKE_STRIP(slots, inputs);
    const uint q_row = row / taps;
    const int source = first_row + q_row < table_rows ? table[(size_t)first_row * taps + row] : -1;
    const float16 values = source >= 0 ? STRIP_AT(in, source, column) : ground ? STRIP_AT(ground, 0, column) : 0;
    store_strip(values, ROW(q, q_row) + row % taps * inputs + column, rest);
}

// Without `sums`, they are zero.
__kernel void finish_rows(MATRIX(sums), FINISH, uint rows, uint columns, MATRIX(out)) {
    TAKE_STRIP(rows, columns);
    const float16 sum = sums ? STRIP_AT(sums, row, column) : 0;
    STRIP_AT(out, row, column) = FINISHED(sum, LOAD_BIAS(column, columns), row, column);
}

__kernel void subtract_row(MATRIX(in), MATRIX(ground), uint rows, uint columns, MATRIX(out)) {
    TAKE_STRIP(rows, columns);
    STRIP_AT(out, row, column) = STRIP_AT(in, row, column) - STRIP_AT(ground, 0, column);
}

// The convolution of a lattice that holds `ground` everywhere, plus a multiple of the row `bias`.
__kernel void convolve_ground(MATRIX(ground), uint inputs, MATRIX(weights), uint taps, MATRIX(bias),
                              float bias_factor, uint columns, MATRIX(out)) {
    TAKE_STRIP(1, columns);
    float16 sum = bias_factor * LOAD_BIAS(column, columns);
    for (uint tap = 0; tap < taps; ++tap) {
        float16 of_tap = 0;
        for (uint i = 0; i < inputs; ++i) {
            of_tap += ROW(ground, 0)[i] * load_strip(ROW(weights, tap * inputs + i) + column, rest, 0);
        }
        sum += of_tap;
    }
    STRIP_AT(out, 0, column) = sum;
}

// From [taps * inputs, outputs] to [taps * outputs, inputs].
__kernel void transpose_taps(MATRIX(weights), uint taps, uint reverses_taps, uint outputs, uint rows, uint inputs,
                             MATRIX(out)) {
    TAKE_STRIP(rows, inputs);
    const uint tap = reverses_taps ? taps - 1 - row / outputs : row / outputs;
    __global const float* first = ROW(weights, tap * inputs + column) + row % outputs;
    float values[STRIP];
    UNROLL for (uint i = 0; i < STRIP; ++i) values[i] = first[(size_t)LESSER(i, rest - 1) * weights_stride];
    STRIP_AT(out, row, column) = vload16(0, values);
}

// Each block of rows gives one, their sum.
__kernel void sum_blocks(MATRIX(in), uint in_rows, uint block_rows, uint rows, uint columns, MATRIX(out)) {
    TAKE_STRIP(rows, columns);
    float16 sum = 0;
    for (uint i = row * block_rows; i < min(in_rows, (row + 1) * block_rows); ++i) sum += STRIP_AT(in, i, column);
    store_strip(sum, ROW(out, row) + column, rest);
}
