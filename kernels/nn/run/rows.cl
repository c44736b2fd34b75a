// What a sparse network does outside its convolutions.

#include "nn/run/blocks.cl"

// `normal` and `residual` may be null.
__kernel void normalise_rows(BLOCKS, MATRIX(in), MATRIX(normal), MATRIX(residual), float negative_slope,
                          MATRIX(out)) {
    TAKE_BLOCK;
    const float16 mean = normal ? AT(normal, MEAN) : 0;
    const float16 scale = normal ? AT(normal, SCALE) : 1;
    const float16 shift = normal ? AT(normal, SHIFT) : 0;
    for (uint row = first; row < end; ++row) {
        float16 values = (AT(in, row) - mean) * scale + shift;
        if (residual) values += AT(residual, row);
        AT(out, row) = activate(values, negative_slope);
    }
}

// A row of -1 gives zeros.
__kernel void pick_rows(BLOCKS, MATRIX(in), __global const int* picks, MATRIX(out)) {
    TAKE_BLOCK;
    for (uint row = first; row < end; ++row) AT(out, row) = picks[row] < 0 ? 0 : AT(in, picks[row]);
}
