// A step of AdamW on all parameters, a strip for each work-item.

#include "common/strips.cl"

#define EPSILON 1e-8f

// The moments of a dead channel would decay into subnormal numbers, on which CPUs are slow.
INLINE float16 flush(float16 moment) {
    return select(moment, (float16)0, fabs(moment) < 1e-30f);
}

// The first `decayed` strips lose weight. Those from `learnt` on are running statistics, whose "gradients"
// are the batch's. `rates` are the moments' two, and then the inverse corrections of their bias.
__kernel void update_parameters(uint decayed, uint learnt, uint strips, float gradient_scale, float4 rates,
                                float learning_rate, float kept_share, float momentum,
                                __global const float16* gradients, __global float16* first_moments,
                                __global float16* second_moments, __global float16* values) {
    const uint i = get_global_id(0);
    if (i >= strips) return;
    if (i >= learnt) {
        values[i] += (gradients[i] - values[i]) * momentum;
        return;
    }
    const float16 gradient = gradients[i] * gradient_scale;
    const float16 first = flush(first_moments[i] + (gradient - first_moments[i]) * rates.x);
    const float16 second = flush(second_moments[i] + (gradient * gradient - second_moments[i]) * rates.y);
    first_moments[i] = first;
    second_moments[i] = second;
    values[i] = values[i] * (i < decayed ? kept_share : 1) -
                first * (learning_rate * rates.z) / (sqrt(second * rates.w) + EPSILON);
}
