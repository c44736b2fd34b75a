// Samples at even steps along a curve, and the way back from them to all points.

#include "spatial/batch/forest.cl"
#include "spatial/packet.cl"
#include "spatial/points.cl"

// Rounded up, as in EdgePC's example. `samples` is at most `valid`.
INLINE uint sample_position(uint sample, uint samples, uint valid) {
    return ((ulong)sample * valid + samples - 1) / samples;
}

__kernel void curve_samples(FOREST_PARAMETERS(forest, const), uint count, __global int* picks) {
    const uint number = get_global_id(0);
    if (number >= forest_clouds * count) return;
    const Cloud cloud = CLOUD(forest, number / count);
    const uint valid = VALID_POINTS(forest, cloud), samples = min(count, valid), sample = number % count;
    picks[number] = sample < samples ? ROWS(forest, cloud)[sample_position(sample, samples, valid)] : -1;
}

// Four samples in a row, from `first` on. Those past the last are at infinity.
typedef struct {
    int first;
    float4 x, y, z;
} Four;

INLINE void step_on(Four* four, __global const float* leaves, uint samples, uint valid) {
    const uint sample = ++four->first + 3;
    const float3 point = sample < samples ? point_at(leaves, sample_position(sample, samples, valid)) : (float3)INFINITY;
    four->x = (float4)(four->x.yzw, point.x), four->y = (float4)(four->y.yzw, point.y), four->z = (float4)(four->z.yzw, point.z);
}

// Oclgrind miscounts if masks are added up as they are.
INLINE int4 one_where(int4 mask) {
    return select((int4)0, (int4)1, mask);
}

// Writes the nearest three. The earlier sample wins a tie.
INLINE void write_nearest(const Four* four, float3 point, int first_index, __global int* indices, __global float* distances) {
    const float4 x = four->x - point.x, y = four->y - point.y, z = four->z - point.z, squares = SQUARED_LENGTH(x, y, z);
    const int4 own = as_int4(squares);
    int ranks[4], numbers[4], by_rank[4];
    float lengths[4];
    vstore4(one_where(own.yzwx < own + (int4)(0, 0, 0, 1)) + one_where(own.zwxy < own + (int4)(0, 0, 1, 1)) +
                one_where(own.wxyz < own + (int4)(0, 1, 1, 1)), 0, ranks);
    vstore4(own < FAR ? (int4)(0, 1, 2, 3) + first_index + four->first : (int4)-1, 0, numbers);
    vstore4(sqrt(squares), 0, lengths);
    UNROLL for (uint i = 0; i < 4; ++i) by_rank[ranks[i]] = i;
    UNROLL for (uint i = 0; i < 3; ++i) indices[i] = numbers[by_rank[i]], distances[i] = lengths[by_rank[i]];
}

// A work-item takes a run of positions, which share most of their samples: two at or before each, and two
// after it.
__kernel void curve_upsample(FOREST_PARAMETERS(forest, const), uint slots, uint run, uint count, __global int* indices,
                             __global float* distances) {
    if (get_global_id(0) >= slots / run) return;
    const uint slot = get_global_id(0) * run;
    const Cloud cloud = CLOUD_AT(forest, slot);
    const uint first = slot - cloud.first_slot, valid = VALID_POINTS(forest, cloud), samples = min(count, valid);
    const int last_four = max((int)samples - 4, 0);
    int passed = first < valid ? (ulong)first * samples / valid : 0;
    Four four = {clamp(passed - 1, 0, last_four) - 4, (float4)0.0f, (float4)0.0f, (float4)0.0f};
    for (uint i = 0; i < 4; ++i) step_on(&four, LEAVES(forest, cloud), samples, valid);
    for (uint position = first; position < min(first + run, cloud.count); ++position) {
        const size_t output = 3 * (size_t)ROWS(forest, cloud)[position];
        if (position >= valid) {
            UNROLL for (uint i = 0; i < 3; ++i) indices[output + i] = -1, distances[output + i] = NAN;
            continue;
        }
        passed += (ulong)position * samples >= (ulong)(passed + 1) * valid;
        if (four.first < min(passed - 1, last_four)) step_on(&four, LEAVES(forest, cloud), samples, valid);
        write_nearest(&four, point_at(LEAVES(forest, cloud), position), cloud.number * count, indices + output, distances + output);
    }
}
