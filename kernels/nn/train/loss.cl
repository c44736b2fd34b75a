// Cross-entropy with smoothed labels, and its gradient. A row counts by the weight of its label's class.

#include "common/strips.cl"

// The classes are the columns from `first_class` on. A tally is the row's weighted loss, its weight, 1 if it
// is labelled and 1 if it is right. A label that is neither a class nor -1 gives a loss of NaN.
__kernel void cross_entropy(uint rows, uint columns, uint first_class, MATRIX(logits), uint label_count,
                            __global const int* labels, __global const float* class_weights, float smoothing,
                            MATRIX(gradient), __global float4* tallies) {
    const uint row = get_global_id(0);
    if (row >= rows) return;
    const uint classes = columns - first_class;
    const uint label = row < label_count ? labels[row] : -1;
    __global float* out = ROW(gradient, row);
    for (uint c = 0; c < columns; c += STRIP) *(__global float16*)(out + c) = 0;
    if (label >= classes) {
        tallies[row] = (float4)(label == UINT_MAX ? 0 : NAN, 0, 0, 0);
        return;
    }

    __global const float* scores = ROW(logits, row) + first_class;
    out += first_class;
    uint best = 0;
    float greatest = scores[0];
    for (uint c = 1; c < classes; ++c) {
        best = scores[c] > greatest ? c : best;
        greatest = GREATER(scores[c], greatest);
    }
    float powers = 0;
    float sum_below = 0;
    for (uint c = 0; c < classes; ++c) {
        // Far below, exp() takes a slow path to a term that does not count.
        const float below = scores[c] - greatest;
        out[c] = exp(GREATER(-40.0f, below));
        powers += out[c];
        sum_below += below;
    }
    const float weight = class_weights[label];
    const float spread = smoothing / classes;
    const float inverse = 1 / powers;
    for (uint c = 0; c < classes; ++c)
        out[c] = weight * (out[c] * inverse - (c == label ? 1 - smoothing + spread : spread));
    const float loss = log(powers) - (1 - smoothing) * (scores[label] - greatest) - spread * sum_below;
    tallies[row] = (float4)(weight * loss, weight, 1, best == label);
}

__kernel void sum_tallies(uint rows, uint block_rows, __global const float4* tallies, __global float4* sums) {
    const uint first = (uint)get_global_id(0) * block_rows;
    if (first >= rows) return;
    float4 sum = 0;
    for (uint row = first; row < min(first + block_rows, rows); ++row) sum += tallies[row];
    sums[get_global_id(0)] = sum;
}
