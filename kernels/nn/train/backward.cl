// The backward pass of all that lies outside convolutions and pooling.

#include "nn/train/normal.cl"

// The Gate of batch_norm.hpp. All but `gradient` may be null.
#define GATE \
    MATRIX(gradient), MATRIX(other_gradient), float negative_slope, MATRIX(result), MATRIX(in), MATRIX(normal)

#define LOAD_NORMAL                                       \
    const float16 mean = normal ? AT(normal, MEAN) : 0;   \
    const float16 scale = normal ? AT(normal, SCALE) : 0; \
    const float16 shift = normal ? AT(normal, SHIFT) : 0

// `gated` is the gradient before the activation. Without `result` its sign is found again, to the bit.
#define LOAD_GATED(row)                                                              \
    const float16 centred = normal ? AT(in, row) - mean : 0;                         \
    float16 gated = AT(gradient, row);                                               \
    if (other_gradient) gated += AT(other_gradient, row);                            \
    const float16 sign = result ? AT(result, row) : centred * scale + shift;         \
    gated = select(gated * negative_slope, gated, sign > 0)

// `out` and `sums` may be null.
__kernel void gate_rows(BLOCKS, GATE, MATRIX(out), MATRIX(sums)) {
    TAKE_BLOCK;
    LOAD_NORMAL;
    float16 sum = 0;
    float16 products = 0;
    for (uint row = first; row < end; ++row) {
        LOAD_GATED(row);
        if (out) AT(out, row) = gated;
        sum += gated;
        products += gated * centred;
    }
    if (!sums) return;
    FIRST_SUM(block) = sum;
    SECOND_SUM(block) = products;
}

// On one row. `bias_gradient` is that of the convolution before; it and the batch norm's may be null.
__kernel void merge_gradients(BLOCKS, uint sites, uint blocks, MATRIX(sums), MATRIX(normal),
                              MATRIX(scale_gradient), MATRIX(shift_gradient), MATRIX(bias_gradient)) {
    TAKE_BLOCK;
    float16 sum = 0;
    float16 products = 0;
    for (uint b = 0; b < blocks; ++b) {
        sum += FIRST_SUM(b);
        products += SECOND_SUM(b);
    }
    if (normal) {
        const float16 inverse_deviation = AT(normal, INVERSE_DEVIATION);
        const float share = HAS_STATISTICS(sites) ? 1 / (float)sites : 0;
        products *= inverse_deviation;
        STORE_PARAMETER(scale_gradient, products);
        STORE_PARAMETER(shift_gradient, sum);
        AT(normal, MEAN_GRADIENT) = sum * share;
        AT(normal, GRADIENT_SLOPE) = products * inverse_deviation * share;
        // The batch's mean takes a bias out again.
        sum = HAS_STATISTICS(sites) ? 0 : sum * AT(normal, SCALE);
    }
    if (bias_gradient) STORE_PARAMETER(bias_gradient, sum);
}

// The row after the sites is the ground state, on which the statistics do not depend. `out` may be `in`.
__kernel void normalise_backward(BLOCKS, GATE, uint sites, MATRIX(out)) {
    TAKE_BLOCK;
    LOAD_NORMAL;
    const float16 mean_gradient = AT(normal, MEAN_GRADIENT);
    const float16 gradient_slope = AT(normal, GRADIENT_SLOPE);
    for (uint row = first; row < end; ++row) {
        LOAD_GATED(row);
        if (row < sites) gated -= mean_gradient + centred * gradient_slope;
        AT(out, row) = gated * scale;
    }
}

// Row `sites` of `out` is the ground state, if `out` has one. Each site belongs to one cloud.
__kernel void return_picked_rows(BLOCKS, uint clouds, uint sites, uint has_ground, MATRIX(gradient),
                                 __global const int* picks, MATRIX(out)) {
    TAKE_BLOCK;
    for (uint row = first; row < min(end, clouds); ++row) {
        if ((uint)picks[row] < sites) AT(out, picks[row]) = AT(gradient, row);
    }
    if (block > 0 || !has_ground) return;
    float16 sum = 0;
    for (uint row = 0; row < clouds; ++row) {
        if ((uint)picks[row] == sites) sum += AT(gradient, row);
    }
    AT(out, sites) = sum;
}
