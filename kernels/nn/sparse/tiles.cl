// Covers a few strips of a product with tiles of registers. The including file defines struct Product and
// multiply_tile.
//
// On a CPU one work-item takes all tiles in turn. On a GPU the members of a work-group share them out, and
// neighbouring members take neighbouring columns.

#include "nn/sparse/features.cl"
#include "common/look_ahead.cl"

#if LANES == 1
#define MAX_TEAM 1024
#define PIECE 4
typedef float4 Piece;
#else
#define MAX_TEAM 1
#define PIECE STRIP
typedef Strip Piece;
#endif
#include "spatial/batch/team.cl"

#pragma OPENCL FP_CONTRACT ON

// The sums take up to 24 of AVX-512's 32 registers, or 12 of AVX2's 16.
#define TILE_ROWS 8
#if LANES > 1 && defined(__AVX512F__)
#define TILE_PIECES 4
#else
#define TILE_PIECES 1
#endif

#define FOR_TILE_ROWS(r) UNROLL for (uint r = 0; r < TILE_ROWS; ++r) if (r < height)
#define FOR_TILE_PIECES(p) UNROLL for (uint p = 0; p < TILE_PIECES; ++p) if (p < width)

typedef struct Product Product;

// `height` and `width`, which counts pieces, are constants. A tile may reach past `rows`, but not past
// the next multiple of 8.
INLINE void multiply_tile(const Product* product, uint first_row, uint height, uint rows, uint column, uint width);

typedef struct {
    uint first;  // a column
    uint strips;
} Band;

// The columns go in bands of at most four strips, as equal as can be.
INLINE Band band_of(uint band, uint bands, uint columns) {
    const uint first = band * STRIPS(columns) / bands;
    const Band result = {first * STRIP, (band + 1) * STRIPS(columns) / bands - first};
    return result;
}

INLINE void multiply_rows(const Product* product, uint height, uint rows, uint column, uint width) {
    for (uint row = 0; row < rows;) {
        // Two tiles of four rows are faster than two of six.
        const uint rest = rows - row;
        if (rest > 8 || (rest > 4 && rest <= height)) {
            multiply_tile(product, row, height, rows, column, width);
            row += height;
        } else {
            multiply_tile(product, row, 4, rows, column, width);
            row += 4;
        }
    }
}

INLINE void multiply_band(const Product* product, uint rows, Band band) {
#if MAX_TEAM > 1
    const uint across = band.strips * (STRIP / PIECE);
    for (uint tile = MEMBER; tile / across * TILE_ROWS < rows; tile += TEAM) {
        multiply_tile(product, tile / across * TILE_ROWS, TILE_ROWS, rows, band.first + tile % across * PIECE, 1);
    }
#elif TILE_PIECES == 1
    for (uint s = 0; s < band.strips; ++s) multiply_rows(product, 6, rows, band.first + s * STRIP, 1);
#else
    if (band.strips == 4) multiply_rows(product, 6, rows, band.first, 4);
    if (band.strips == 3) multiply_rows(product, 8, rows, band.first, 3);
    if (band.strips == 2) multiply_rows(product, 8, rows, band.first, 2);
    if (band.strips == 1) multiply_rows(product, 8, rows, band.first, 1);
#endif
}

#if MAX_TEAM == 1
// PoCL hands a thread dozens of work-groups at once, so the other threads can run dry early. Idle work-items
// between the teams make those portions small.
#define TEAM_SPACING 16
#define TAKE_TEAM                                                    \
    const uint team = begin + (uint)get_global_id(0) / TEAM_SPACING; \
    if (get_global_id(0) % TEAM_SPACING != 0 || team >= end) return
#else
#define TAKE_TEAM const uint team = begin + (uint)get_group_id(0)
#endif
