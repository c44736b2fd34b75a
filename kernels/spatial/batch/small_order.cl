// A team orders a small cloud along a curve, within one launch. The grid has 10 bits for each axis.

#include "common/vectors.cl"
#include "spatial/batch/forest.cl"
#include "spatial/batch/team.cl"
#include "spatial/grid.cl"
#include "spatial/points.cl"

#define AXIS_BITS 10
#define INVALID_CODE ((1 << 3 * AXIS_BITS) - 1)
#define PROBES 16

// The value that `rank` others come before. Missing values are infinity.
INLINE float ranked(const float* values, int rank) {
    const float16 all = vload16(0, values);
    int16 not_above = 0;
    for (uint i = 0; i < PROBES; ++i) not_above += select((int16)0, (int16)1, values[i] <= all);
    const float16 high = not_above > rank ? all : (float16)INFINITY;
    return least_of_8(LESSER(high.lo, high.hi));
}

// The centre and half the side of a cube that holds all but the strays: 16 times the cube that holds three
// quarters of a few probes.
INLINE float4 find_fence(__global const float* points, Cloud cloud) {
    float x[PROBES], y[PROBES], z[PROBES], offsets[PROBES];
    int found = 0;
    for (uint probe = 0; probe < PROBES; ++probe) {
        const uint begin = cloud.count * probe / PROBES, length = cloud.count * (probe + 1) / PROBES - begin;
        // A scanner's rows repeat, so even steps could see one direction alone.
        const uint jitter = mul_hi(0x9e3779b9u * probe, length);
        float3 point = INFINITY;
        for (uint tried = 0; tried < length && !is_valid(point); ++tried) {
            point = load_point(points, cloud.first_row + begin + (jitter + tried) % length);
        }
        found += is_valid(point);
        if (!is_valid(point)) point = INFINITY;
        x[probe] = point.x, y[probe] = point.y, z[probe] = point.z;
    }
    if (found == 0) return 0.0f;
    const float3 centre = (float3)(ranked(x, found / 2), ranked(y, found / 2), ranked(z, found / 2));
    for (uint i = 0; i < PROBES; ++i) offsets[i] = max(max(fabs(x[i] - centre.x), fabs(y[i] - centre.y)), fabs(z[i] - centre.z));
    const float spread = ranked(offsets, found * 3 / 4);
    return (float4)(centre, spread > 0.0f ? 16 * spread : INFINITY);
}

// Lanes past the cloud's end repeat its last point.
INLINE Vectors load_points(__global const float* points, Cloud cloud, uint first) {
    float x[LANES], y[LANES], z[LANES];
    FOR_EACH_LANE(lane) {
        const float3 point = load_point(points, cloud.first_row + min(first + lane, cloud.count - 1));
        x[lane] = point.x, y[lane] = point.y, z[lane] = point.z;
    }
    return vectors(load_lanes(x), load_lanes(y), load_lanes(z));
}

INLINE ints are_within(Vectors points, float4 cube) {
    return (fabs(points.x - cube.x) <= cube.w) & (fabs(points.y - cube.y) <= cube.w) & (fabs(points.z - cube.z) <= cube.w);
}

INLINE ints are_valid(Vectors points) {
    return are_within(points, (float4)(0.0f, 0.0f, 0.0f, MAX_COORDINATE));
}

INLINE Vectors lowest(Vectors a, Vectors b) {
    return vectors(LESSER(a.x, b.x), LESSER(a.y, b.y), LESSER(a.z, b.z));
}

// The corner, and the cells per unit of length. The side is a power of two, so every device finds the same
// cells. `shift` is a share of it.
INLINE float4 find_grid(__global const float* points, Cloud cloud, float shift, __local float8* boxes) {
    const float4 fence = find_fence(points, cloud);
    const Vectors nowhere = vectors(INFINITY, INFINITY, INFINITY);
    Vectors low = nowhere, minus_high = nowhere;
    for (uint first = MEMBER * LANES; first < cloud.count; first += TEAM * LANES) {
        const Vectors some = load_points(points, cloud, first);
        const ints counts = are_valid(some) & are_within(some, fence);
        low = lowest(low, either(counts, some, nowhere));
        minus_high = lowest(minus_high, either(counts, times(some, -1.0f), nowhere));
    }
    float8 box = (float8)(least_float(low.x), least_float(low.y), least_float(low.z), 0.0f, least_float(minus_high.x),
                          least_float(minus_high.y), least_float(minus_high.z), 0.0f);
    boxes[MEMBER] = box;
    meet();
    for (uint member = 0; member < TEAM; ++member) box = LESSER(boxes[member], box);
    const float4 sides = -box.hi - box.lo;
    const float needed = max(max(sides.x, sides.y), max(sides.z, 1e-30f)) * (shift > 0.0f ? 1.1f : 1.0f);
    const int exponent = (as_int(needed) >> 23) - 126;
    return (float4)(box.s012 - shift * as_float((127 + exponent) << 23), as_float((127 + AXIS_BITS - exponent) << 23));
}

// A pair is a code above a row. Strays take the nearest cell.
INLINE void write_pairs(__global const float* points, Cloud cloud, float4 grid, bool is_hilbert, __global ulong* pairs) {
    const float last = (1 << AXIS_BITS) - 1;
    for (uint first = MEMBER * LANES; first < cloud.count; first += TEAM * LANES) {
        const Vectors some = load_points(points, cloud, first);
        ints x = grid_cell(some.x, grid.x, grid.w, last);
        ints y = grid_cell(some.y, grid.y, grid.w, last);
        ints z = grid_cell(some.z, grid.z, grid.w, last);
        follow_curve(&x, &y, &z, AXIS_BITS, is_hilbert);
        int codes[LANES];
        store_lanes(are_valid(some) ? min(interleave(x, y, z, 0), (ints)(INVALID_CODE - 1)) : (ints)INVALID_CODE, codes);
        FOR_EACH_LANE(lane) pairs[first + lane] = (ulong)codes[lane] << 32 | (cloud.first_row + first + lane);
    }
}

#define DIGIT_BITS (MAX_TEAM == 1 ? 10 : 5)
#define DIGITS (1 << DIGIT_BITS)

// A stable radix sort, in which each member takes a run of pairs and has counters of its own. Returns the one
// of the two buffers that holds the result.
INLINE __global ulong* sort_codes(__global ulong* pairs, __global ulong* spare, uint count, __local uint* counters,
                                  __local uint* sums) {
    const uint run = (count + TEAM - 1) / TEAM, begin = MEMBER * run, end = min(count, begin + run);
    __local uint* own = counters + MEMBER;
    __local uint* share = counters + MEMBER * DIGITS;
    uint shift = 32;
    do {
        for (uint digit = 0; digit < DIGITS; ++digit) own[digit * TEAM] = 0;
        for (uint i = begin; i < end; ++i) ++own[(pairs[i] >> shift) % DIGITS * TEAM];
        meet();
        uint sum = 0;
        for (uint i = 0; i < DIGITS; ++i) sum += share[i];
        sums[MEMBER] = sum;
        meet();
        uint before = 0;
        for (uint member = 0; member < MEMBER; ++member) before += sums[member];
        for (uint i = 0; i < DIGITS; ++i) {
            const uint counted = share[i];
            share[i] = before;
            before += counted;
        }
        meet();
        for (uint i = begin; i < end; ++i) {
            const ulong pair = pairs[i];
            spare[own[(pair >> shift) % DIGITS * TEAM]++] = pair;
        }
        meet();
        __global ulong* sorted = spare;
        spare = pairs, pairs = sorted;
    } while ((shift += DIGIT_BITS) < 32 + 3 * AXIS_BITS);
    return pairs;
}

INLINE uint count_valid(__global const ulong* sorted, uint count) {
    uint valid = 0;
    for (uint step = 1u << (31 - clz(count | 1)); step > 0; step /= 2) {
        if (valid + step <= count && sorted[valid + step - 1] >> 32 != INVALID_CODE) valid += step;
    }
    return valid;
}
