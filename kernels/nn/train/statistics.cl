// The mean and variance of each channel of a batch.

#include "nn/train/normal.cl"

// A block's mean, and its squares around that. Counting from its first row keeps a large mean from
// cancelling the variance.
__kernel void measure_blocks(BLOCKS, MATRIX(in), MATRIX(sums)) {
    TAKE_BLOCK;
    const float16 origin = AT(in, first);
    float16 sum = 0;
    float16 squares = 0;
    for (uint row = first + 1; row < end; ++row) {
        const float16 offset = AT(in, row) - origin;
        sum += offset;
        squares += offset * offset;
    }
    const float16 mean = sum / (float)(end - first);
    FIRST_SUM(block) = origin + mean;
    SECOND_SUM(block) = GREATER(squares - sum * mean, (float16)0);
}

// On one row. `next_mean` and `next_variance` are what the running statistics will move towards.
__kernel void merge_measures(BLOCKS, uint sites, uint summed_rows, MATRIX(sums), float eps, MATRIX(scale),
                             MATRIX(shift), MATRIX(running_mean), MATRIX(running_variance), MATRIX(normal),
                             MATRIX(next_mean), MATRIX(next_variance)) {
    TAKE_BLOCK;
    float16 mean = AT(running_mean, 0);
    float16 variance = AT(running_variance, 0);
    float16 unbiased = variance;
    if (HAS_STATISTICS(sites)) {
        const uint blocks = (sites + summed_rows - 1) / summed_rows;
        const float16 origin = FIRST_SUM(0);
        float16 sum = 0;
        for (uint b = 0; b < blocks; ++b)
            sum += (FIRST_SUM(b) - origin) * (float)min(summed_rows, sites - b * summed_rows);
        mean = origin + sum / (float)sites;
        float16 squares = 0;
        for (uint b = 0; b < blocks; ++b) {
            const float16 offset = FIRST_SUM(b) - mean;
            squares += SECOND_SUM(b) + offset * offset * (float)min(summed_rows, sites - b * summed_rows);
        }
        variance = squares / (float)sites;
        unbiased = squares / (float)(sites - 1);
    }
    const float16 inverse_deviation = 1 / sqrt(variance + eps);
    AT(normal, MEAN) = mean;
    AT(normal, SCALE) = AT(scale, 0) * inverse_deviation;
    AT(normal, SHIFT) = AT(shift, 0);
    AT(normal, INVERSE_DEVIATION) = inverse_deviation;
    STORE_PARAMETER(next_mean, mean);
    STORE_PARAMETER(next_variance, unbiased);
}
