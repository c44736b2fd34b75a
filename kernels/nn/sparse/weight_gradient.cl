// The gradient of a convolution's weights: for each tap, the sum over its pairs of the input's row times the
// output's gradient. Each range of blocks gives a partial sum, and these are added in order.

#include "nn/sparse/tiles.cl"

// So many pairs' rows stay in a CPU's first cache while every tile passes over them.
#define RUN_PAIRS (LANES == 1 ? 4096u : 64u)

struct Product {
    __global const uint2* pairs;
    uint count;
    __global const float* in;
    uint in_stride;
    __global const float* gradient;
    uint gradient_stride;
    bool goes_on;  // from what `out` holds
    __global float* out;
    uint out_stride;
};

// A row of this product is a channel of the input. Those past the last are read from its padding, and dropped.
INLINE void multiply_tile(const Product* product, uint first_row, uint height, uint rows, uint column, uint width) {
    __global float* out = product->out + (size_t)first_row * product->out_stride + column;
#define OUT(r) ((__global Piece*)(out + (size_t)(r) * product->out_stride))
    Piece sums[TILE_ROWS][TILE_PIECES];
    FOR_TILE_ROWS(r) FOR_TILE_PIECES(p) sums[r][p] = product->goes_on && first_row + r < rows ? OUT(r)[p] : 0;
    __global const float* inputs = product->in + first_row;
    __global const float* gradients = product->gradient + column;
    for (size_t i = 0; i < product->count; ++i) {
#if FETCHES_AHEAD
        // Between them, the tiles fetch the next run.
        const uint2 ahead = product->pairs[i + RUN_PAIRS];
        FETCH(inputs + (size_t)ahead.x * product->in_stride);
        FETCH(gradients + (size_t)ahead.y * product->gradient_stride + first_row / height % width * PIECE);
#endif
        __global const float* in = inputs + (size_t)product->pairs[i].x * product->in_stride;
        __global const Piece* gradient =
            (__global const Piece*)(gradients + (size_t)product->pairs[i].y * product->gradient_stride);
        FOR_TILE_ROWS(r) FOR_TILE_PIECES(p) sums[r][p] += in[r] * gradient[p];
    }
    FOR_TILE_ROWS(r) FOR_TILE_PIECES(p) {
        if (first_row + r < rows) OUT(r)[p] = sums[r][p];
    }
}

// A team for each band of each tap of each range.
__kernel void sum_pair_products(uint begin, uint end, __global const uint* starts, __global const uint2* pairs,
                                uint taps, uint blocks, uint range_blocks, MATRIX(in), uint inputs,
                                MATRIX(gradient), uint columns, uint bands, MATRIX(parts)) {
    TAKE_TEAM;
    const uint tap = team / bands % taps;
    const uint first_block = team / bands / taps * range_blocks;
    const uint first = starts[tap * blocks + first_block];
    const uint last = starts[tap * blocks + min(first_block + range_blocks, blocks)];
    const Band band = band_of(team % bands, bands, columns);
    uint next = first;
    do {
        const Product product = {.pairs = pairs + next,
                                 .count = min(last - next, RUN_PAIRS),
                                 .in = ROW(in, 0),
                                 .in_stride = in_stride,
                                 .gradient = ROW(gradient, 0),
                                 .gradient_stride = gradient_stride,
                                 .goes_on = next > first,
                                 .out = ROW(parts, team / bands * inputs),
                                 .out_stride = parts_stride};
        multiply_band(&product, inputs, band);
        next += product.count;
    } while (next < last);
}

// A ground state, if there is one, meets the `total` of all gradients under every tap.
__kernel void add_parts(MATRIX(parts), uint ranges, MATRIX(ground), uint inputs, MATRIX(total), uint rows,
                        uint columns, MATRIX(out)) {
    TAKE_STRIP(rows, columns);
    float16 sum = ground ? ROW(ground, 0)[row % inputs] * STRIP_AT(total, 0, column) : 0;
    for (uint range = 0; range < ranges; ++range) sum += STRIP_AT(parts, range * rows + row, column);
    store_strip(sum, ROW(out, row) + column, rest);
}
