// A block of a matrix product, a tile of registers at a time. The including file defines SPACE, where the
// left factor and the result lie, and load_result and store_result for it.
//
// The right factor lies in panels: one strip of columns, for every step of the sum.

#include "common/strips.cl"

#pragma OPENCL FP_CONTRACT ON

#define TILE_ROWS 6
// The sums take 24 of AVX-512's 32 registers, or 12 of AVX2's 16.
#ifdef __AVX512F__
#define TILE_STRIPS 4
#else
#define TILE_STRIPS 1
#endif

typedef struct {
    SPACE const float* left;
    uint left_stride;
    uint rows;
    uint depth;
    __global const float16* panels;
    uint columns;
    __global const float* bias;  // may be null
    float negative_slope;
    // With keeps_maximum the result is one row, which takes in each row without its activation.
    bool keeps_maximum;
    SPACE float* result;
    uint result_stride;
} Block;

// `height` and `strips` must be constants. A tile may be one row higher than what is left of the block.
INLINE void multiply_tile(const Block* block, uint first_row, uint height, uint column, uint strips) {
    const uint count = strips > 1 ? STRIP : block->columns - column;
    const uint depth = block->depth;
    __global const float16* panels = block->panels + (size_t)(column / STRIP) * depth;

    uint rows[TILE_ROWS];
    SPACE const float* left[TILE_ROWS];
    UNROLL for (uint r = 0; r < TILE_ROWS; ++r) {
        rows[r] = r + 1 < height ? first_row + r : LESSER(first_row + r, block->rows - 1);
        left[r] = block->left + (size_t)rows[r] * block->left_stride;
    }
    float16 sums[TILE_ROWS][TILE_STRIPS];
    UNROLL for (uint s = 0; s < TILE_STRIPS; ++s) {
        const float16 bias = s < strips && block->bias ? load_strip(block->bias + column + s * STRIP, count, 0) : 0;
        UNROLL for (uint r = 0; r < TILE_ROWS; ++r) sums[r][s] = bias;
    }
    for (size_t step = 0; step < depth; ++step) {
        UNROLL for (uint r = 0; r < TILE_ROWS; ++r) {
            UNROLL for (uint s = 0; s < TILE_STRIPS; ++s) {
                if (r < height && s < strips) sums[r][s] += left[r][step] * panels[(size_t)s * depth + step];
            }
        }
    }
    SPACE float* result = block->result + column;
    if (block->keeps_maximum) {
        UNROLL for (uint s = 0; s < TILE_STRIPS; ++s) {
            if (s >= strips) continue;
            float16 best = load_result(result + s * STRIP, count, 0);
            UNROLL for (uint r = 0; r < TILE_ROWS; ++r) {
                if (r < height) best = GREATER(sums[r][s], best);
            }
            store_result(best, result + s * STRIP, count);
        }
        return;
    }
    UNROLL for (uint r = 0; r < TILE_ROWS; ++r) {
        UNROLL for (uint s = 0; s < TILE_STRIPS; ++s) {
            if (r >= height || s >= strips) continue;
            store_result(activate(sums[r][s], block->negative_slope),
                         result + (size_t)rows[r] * block->result_stride + s * STRIP, count);
        }
    }
}

INLINE void multiply_strips(const Block* block, uint column, uint strips) {
    for (uint row = 0; row < block->rows;) {
        // Two tiles of four rows are faster than one of six and one of two.
        const uint pairs = (block->rows - row + 1) / 2;
        if (pairs == 3 || pairs > 4) {
            multiply_tile(block, row, 6, column, strips);
            row += 6;
        } else if (pairs > 1) {
            multiply_tile(block, row, 4, column, strips);
            row += 4;
        } else {
            multiply_tile(block, row, 2, column, strips);
            row += 2;
        }
    }
}

INLINE void multiply_block(const Block* block) {
    uint column = 0;
#if TILE_STRIPS == 4
    for (; column + 4 * STRIP <= block->columns; column += 4 * STRIP) multiply_strips(block, column, 4);
    for (; column + 2 * STRIP <= block->columns; column += 2 * STRIP) multiply_strips(block, column, 2);
#endif
    for (; column < block->columns; column += STRIP) multiply_strips(block, column, 1);
}

// These go before and after the blocks that keep a maximum.
INLINE void start_maximum(SPACE float* result, uint columns) {
    for (uint c = 0; c < columns; c += STRIP) store_result(-INFINITY, result + c, columns - c);
}

INLINE void finish_maximum(SPACE const float* result, uint columns, float negative_slope, __global float* out) {
    for (uint c = 0; c < columns; c += STRIP) {
        store_strip(activate(load_result(result + c, columns - c, 0), negative_slope), out + c, columns - c);
    }
}
