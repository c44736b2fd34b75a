// Matrices of features, whose rows start on a strip and may be read and written in whole strips.

#include "common/strips.cl"

#define STRIP_AT(name, row, column) (*(__global float16*)(ROW(name, row) + (column)))

#define FINISH MATRIX(bias), MATRIX(residual), float negative_slope

#define LOAD_BIAS(column, columns) (bias ? load_strip(ROW(bias, 0) + (column), (columns) - (column), 0) : 0)

// What follows a sum, given FINISH. Adding a bias of 0 turns -0 into 0, the only way in which the sums of
// the two methods can differ.
#define FINISHED(sum, bias_strip, row, column)                                                        \
    activate(residual ? (sum) + (bias_strip) + STRIP_AT(residual, row, column) : (sum) + (bias_strip), \
             negative_slope)
