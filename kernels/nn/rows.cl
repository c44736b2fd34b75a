// What networks do to each row on its own.

#include "common/strips.cl"

// Finds the first row with a value beyond the limit, or NaN.
__kernel void find_beyond(MATRIX(values), uint rows, uint columns, float limit, __global uint* first_row) {
    TAKE_STRIP(rows, columns);
    const float16 strip = load_strip(ROW(values, row) + column, rest, 0);
    if (strip_bits(strip <= limit && strip >= -limit) != 0xffff) atomic_min(first_row, row);
}

// Each cloud's points, as rows, times its row-major 3 x 3 matrix.
__kernel void transform_points(MATRIX(points), uint rows, uint cloud_rows, MATRIX(matrices), MATRIX(out)) {
    const uint row = get_global_id(0);
    if (row >= rows) return;
    const float3 p = vload3(0, ROW(points, row));
    __global const float* matrix = ROW(matrices, row / cloud_rows);
    vstore3(p.x * vload3(0, matrix) + p.y * vload3(1, matrix) + p.z * vload3(2, matrix), 0, ROW(out, row));
}

__kernel void log_softmax(MATRIX(values), uint rows, uint columns) {
    if (get_global_id(0) >= rows) return;
    __global float* row = ROW(values, get_global_id(0));
    float16 maxima = -INFINITY;
    for (uint c = 0; c < columns; c += STRIP) {
        const float16 strip = load_strip(row + c, columns - c, -INFINITY);
        maxima = GREATER(strip, maxima);
    }
    const float greatest = greatest_of_strip(maxima);
    float16 sums = 0;
    for (uint c = 0; c < columns; c += STRIP) {
        // Far below, exp() takes a slow path to a term that does not count.
        const float16 below = load_strip(row + c, columns - c, -INFINITY) - greatest;
        sums += exp(GREATER(-40.0f, below));
    }
    const float log_sum = log(sum_of_strip(sums));
    for (uint c = 0; c < columns; c += STRIP) {
        store_strip(load_strip(row + c, columns - c, 0) - greatest - log_sum, row + c, columns - c);
    }
}
