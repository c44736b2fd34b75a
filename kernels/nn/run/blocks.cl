// For kernels with a work-item for each strip of each block of rows. Their matrices have rows that start on a
// strip and are padded to one, so whole strips are read and written.

#include "common/strips.cl"

#define BLOCKS uint rows, uint columns, uint block_rows

#define TAKE_BLOCK                                                        \
    const uint block = (uint)get_global_id(0) / STRIPS(columns);          \
    const uint column = (uint)get_global_id(0) % STRIPS(columns) * STRIP; \
    const uint first = block * block_rows;                                \
    const uint end = min(first + block_rows, rows);                       \
    if (first >= rows) return

#define AT(name, row) (*(__global float16*)(ROW(name, row) + column))

// The rows of a batch norm's table, as in rows.hpp. It gives (x - mean) * scale + shift.
#define MEAN 0
#define SCALE 1
#define SHIFT 2
