// A batch norm's table in training, and the sums over blocks of rows from which it is made.

#include "nn/run/blocks.cl"

// After MEAN, SCALE and SHIFT. The backward pass adds the last two.
#define INVERSE_DEVIATION 3
#define MEAN_GRADIENT 4
#define GRADIENT_SLOPE 5

// Each block has two rows of sums.
#define FIRST_SUM(block) AT(sums, 2 * (block))
#define SECOND_SUM(block) AT(sums, 2 * (block) + 1)

// Fewer sites have no variance, so they are normalised by the running statistics.
#define HAS_STATISTICS(sites) ((sites) >= 2)

// The padding of parameters stays zero.
#define STORE_PARAMETER(name, values) store_strip(values, ROW(name, 0) + column, columns - column)
