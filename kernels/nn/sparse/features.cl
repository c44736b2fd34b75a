// Matrices of features, whose rows start on a strip and may be read and written in whole strips.

#include "common/strips.cl"

#if LANES == 1
typedef float16 Strip;
#else
// On a CPU, an adopted buffer can be the caller's own memory.
typedef float16 Strip __attribute__((aligned(4)));
#endif

#define STRIP_AT(name, row, column) (*(__global Strip*)(ROW(name, row) + (column)))

#define FINISH MATRIX(bias), MATRIX(residual), float negative_slope

#define LOAD_BIAS(column, columns) (bias ? load_strip(ROW(bias, 0) + (column), (columns) - (column), 0) : 0)

// What follows a sum, given FINISH. Adding a bias of 0 turns -0 into 0, the only way in which the sums of
// the two methods can differ.
#define FINISHED(sum, bias_strip, row, column)                                                        \
    activate(residual ? (sum) + (bias_strip) + STRIP_AT(residual, row, column) : (sum) + (bias_strip), \
             negative_slope)
