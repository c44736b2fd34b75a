// The convolution that gathers while it multiplies, and skips empty taps.
//
// A team owns a band of a block of output rows, which stays in cache. For each tap it multiplies the inputs of
// the block's pairs by the tap's weights, and goes on from the sums so far. So each sum runs over taps and
// channels in order, as in the product of Q and W, whatever the blocks are.

#include "nn/sparse/tiles.cl"

struct Product {
    __global const uint2* pairs;
    __global const float* in;
    uint in_stride;
    uint inputs;
    __global const float* weights;  // the tap's first step in the first of the panels of tile.cl
    uint depth;                     // of a panel
    __global float* out;
    uint out_stride;
    size_t to_next_block;
};

// A row of this product is a pair. Those past the last repeat it.
INLINE void multiply_tile(const Product* product, uint first_row, uint height, uint rows, uint column, uint width) {
    const size_t panel = (size_t)product->depth * STRIP;
    __global const float* weights = product->weights + column / STRIP * panel + column % STRIP;
    __global const float* in[TILE_ROWS];
    __global Piece* out[TILE_ROWS];
    Piece sums[TILE_ROWS][TILE_PIECES];
    FOR_TILE_ROWS(r) {
        const uint2 pair = product->pairs[LESSER(first_row + r, rows - 1)];
        in[r] = product->in + (size_t)pair.x * product->in_stride;
        out[r] = (__global Piece*)(product->out + (size_t)pair.y * product->out_stride + column);
        FOR_TILE_PIECES(p) sums[r][p] = out[r][p];
    }
#if FETCHES_AHEAD
    __global const uint2* ahead = product->pairs + first_row + 32;
    FETCH(ahead + 32);
    FOR_TILE_ROWS(r) {
        __global const float* row = product->in + (size_t)ahead[r].x * product->in_stride;
        FETCH(row);
        _Pragma("nounroll") for (uint i = STRIP; i < product->inputs; i += STRIP) FETCH(row + i);
        FOR_TILE_PIECES(p) FETCH((__global float*)(out[r] + p) + product->to_next_block);
    }
#endif
    for (size_t step = 0; step < product->inputs; ++step) {
#if FETCHES_AHEAD
        // A wide layer's weights outgrow the cache. Between them, the tiles fetch the next tap's.
        if (width > 2) FETCH(weights + first_row / height % width * panel + (product->inputs + step) * STRIP);
#endif
        FOR_TILE_ROWS(r) FOR_TILE_PIECES(p) {
            sums[r][p] += in[r][step] * *(__global const Piece*)(weights + p * panel + step * STRIP);
        }
    }
    FOR_TILE_ROWS(r) FOR_TILE_PIECES(p) out[r][p] = sums[r][p];
}

__kernel void convolve_fused(uint begin, uint end, __global const uint* starts, __global const uint2* pairs,
                             uint first_start, uint taps, uint blocks, uint block_rows, uint first_row, MATRIX(in),
                             uint inputs, __global const float* panels, uint rows, uint columns, uint bands,
                             FINISH, MATRIX(out)) {
    TAKE_TEAM;
    starts += first_start;
    const uint block = team / bands;
    const Band band = band_of(team % bands, bands, columns);
    const uint begin_row = first_row + block * block_rows;
    const uint end_row = min(rows, begin_row + block_rows);
    const uint end_column = band.first + band.strips * STRIP;

    for (uint row = begin_row + MEMBER; row < end_row; row += TEAM) {
        for (uint column = band.first; column < end_column; column += STRIP) STRIP_AT(out, row, column) = 0;
    }
    meet();
    for (uint tap = 0; tap < taps; ++tap) {
        const uint first = starts[tap * blocks + block];
        const Product product = {.pairs = pairs + first,
                                 .in = ROW(in, 0),
                                 .in_stride = in_stride,
                                 .inputs = inputs,
                                 .weights = panels + (size_t)tap * inputs * STRIP,
                                 .depth = taps * inputs,
                                 .out = ROW(out, 0),
                                 .out_stride = out_stride,
                                 .to_next_block = (size_t)block_rows * out_stride};
        multiply_band(&product, starts[tap * blocks + block + 1] - first, band);
        meet();
    }
    for (uint column = band.first; column < end_column; column += STRIP) {
        const float16 bias_strip = LOAD_BIAS(column, columns);
        for (uint row = begin_row + MEMBER; row < end_row; row += TEAM) {
            STRIP_AT(out, row, column) = FINISHED(STRIP_AT(out, row, column), bias_strip, row, column);
        }
    }
}
