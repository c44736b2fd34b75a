// The K nearest rows in feature space. A matrix product scores every pair, cheaply and roughly. The few
// candidates whose score could make them a neighbour are then measured exactly.
//
// Rows are centred first, since a score's rounding error grows with their lengths. The score of candidate c
// for query q is q.c - |c|^2 / 2, which is (|q|^2 - distance^2) / 2.

#include "common/strips.cl"

// Longer rows are invalid, so no squared distance overflows.
#define LONGEST_SQUARED 1e36f

#define STRIP_NUMBERS ((int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))

// `other` may be null, which stands for zeros.
INLINE float squared_distance(__global const float* one, __global const float* other, uint columns) {
    float16 sum = 0;
    for (uint c = 0; c < columns; c += STRIP) {
        const float16 difference = load_strip(one + c, columns - c, 0) - (other ? load_strip(other + c, columns - c, 0) : 0);
        sum += difference * difference;
    }
    return sum_of_strip(sum);
}

// The same for rows of whole, aligned strips. PoCL would split vload16 here into pairs of floats.
INLINE float padded_squared_distance(__global const float* one, __global const float* other, uint columns) {
    float16 sum = 0;
    for (uint s = 0; s < STRIPS(columns); ++s) {
        const float16 difference = ((__global const float16*)one)[s] - ((__global const float16*)other)[s];
        sum += difference * difference;
    }
    return sum_of_strip(sum);
}

// A work-item for each column. The median of three rows' values lies amid the bulk, even if one is a stray.
__kernel void find_centre(MATRIX(features), uint rows, uint columns, __global float* centre) {
    const uint column = get_global_id(0);
    if (column >= columns) return;
    const uint triples = 8;
    float sum = 0;
    for (uint t = 0; t < triples; ++t) {
        float three[3];
        UNROLL for (uint i = 0; i < 3; ++i) {
            const float value = ROW(features, (ulong)rows * (i * triples + t) / (3 * triples))[column];
            three[i] = value * value * columns <= LONGEST_SQUARED ? value : 0;
        }
        sum += clamp(three[0], min(three[1], three[2]), max(three[1], three[2]));
    }
    centre[column] = sum / triples;
}

// A work-item for each row. It also copies the row, filled up with zeros to whole strips. An invalid row
// gets a bias of minus infinity.
__kernel void centre_rows(MATRIX(features), uint rows, uint columns, __global const float* centre,
                          MATRIX(padded), MATRIX(centred), __global float* bias) {
    const uint row = get_global_id(0);
    if (row >= rows) return;
    __global const float* values = ROW(features, row);
    const bool is_valid = squared_distance(values, 0, columns) <= LONGEST_SQUARED;
    for (uint c = 0; c < columns; c += STRIP) {
        const float16 given = load_strip(values + c, columns - c, 0);
        vstore16(given, 0, ROW(padded, row) + c);
        vstore16(is_valid ? given - load_strip(centre + c, columns - c, 0) : 0, 0, ROW(centred, row) + c);
    }
    bias[row] = is_valid ? -0.5f * squared_distance(values, centre, columns) : -INFINITY;
}

// Strips of running maxima: enough that the best scores seldom share one.
#define GROUPS (((K + 1) * 9 / 4 + STRIP - 1) / STRIP)

INLINE float16 load_scores(__global const float* scores, uint first, uint count) {
    return first + STRIP <= count ? vload16(0, scores + first)
                                  : (int)first + STRIP_NUMBERS < (int)count ? vload16(0, scores + first) : -INFINITY;
}

// A score that K + 1 candidates reach. One more than K, since the query is among them.
INLINE float reached_score(__global const float* scores, uint count) {
    float16 maxima[GROUPS];
    UNROLL for (uint g = 0; g < GROUPS; ++g) maxima[g] = -INFINITY;
    for (uint first = 0; first < count; first += GROUPS * STRIP) {
        UNROLL for (uint g = 0; g < GROUPS; ++g) {
            if (first + g * STRIP >= count) continue;
            const float16 next = load_scores(scores, first + g * STRIP, count);
            maxima[g] = GREATER(next, maxima[g]);
        }
    }
    float each[GROUPS * STRIP];
    int16 reaching[GROUPS];
    UNROLL for (uint g = 0; g < GROUPS; ++g) {
        vstore16(maxima[g], g, each);
        reaching[g] = 0;
    }
    // Subtracting the mask would do as well, but Oclgrind gets that wrong.
    for (uint i = 0; i < GROUPS * STRIP; ++i) {
        UNROLL for (uint g = 0; g < GROUPS; ++g) reaching[g] = select(reaching[g], reaching[g] + 1, each[i] >= maxima[g]);
    }
    float16 best = -INFINITY;
    UNROLL for (uint g = 0; g < GROUPS; ++g) best = reaching[g] > K && maxima[g] > best ? maxima[g] : best;
    return greatest_of_strip(best);
}

// No true neighbour scores less. A score errs by at most unit * (|q|^2 + |c|^2), where
// |c|^2 <= 2 |q|^2 + 2 distance^2; both the neighbour's score and the reached one may err.
INLINE float least_score(float reached, float query_squared, uint columns) {
    const float unit = (columns + 8) * (FLT_EPSILON / 2);
    const float reached_squared = GREATER(query_squared - 2 * reached, 0);
    return GREATER(reached - unit * (6 * query_squared + 6 * reached_squared) - FLT_MIN, -FLT_MAX);
}

#define CAPACITY ((GROUPS + 1) * STRIP)

// Candidates. Among equal distances, the rows ascend.
typedef struct {
    int squared[CAPACITY + STRIP];  // the bits of floats, which order as integers do
    int rows[CAPACITY];
    uint count;
} Candidates;

// Sorts by counting, for each candidate, those that come before it; then keeps K.
static void keep_nearest(Candidates* list) {
    int squared[K + 1];
    int rows[K + 1];
    const uint count = list->count;
    vstore16((int16)INT_MAX, 0, list->squared + count);
    for (uint first = 0; first < count; first += STRIP) {
        const int16 mine = vload16(0, list->squared + first);
        int16 before = 0;
        for (uint i = 0; i < count; ++i) {
            before = select(before, before + 1, list->squared[i] + ((int)i < (int)first + STRIP_NUMBERS) < mine);
        }
        int places[STRIP];
        vstore16(LESSER(before, K), 0, places);
        for (uint i = first; i < LESSER(first + STRIP, count); ++i) {
            squared[places[i - first]] = list->squared[i];
            rows[places[i - first]] = list->rows[i];
        }
    }
    list->count = LESSER(count, K);
    for (uint i = 0; i < list->count; ++i) {
        list->squared[i] = squared[i];
        list->rows[i] = rows[i];
    }
}

// Candidates wait in a batch, so that finding them takes no branches.
#define BATCH 64

// A work-item for each query of a band of one cloud, whose rows `padded` and `bias` hold. Without `scores`,
// every valid row is a candidate.
__kernel void select_nearest(MATRIX(padded), uint rows, uint columns, __global const float* bias,
                             uint first_query, uint queries, MATRIX(scores), uint cloud_start,
                             __global int* indices, __global float* distances) {
    if (get_global_id(0) >= queries) return;
    const uint query = first_query + get_global_id(0);
    const bool is_valid = bias[query] > -INFINITY;
    __global const float* sieve = scores ? ROW(scores, get_global_id(0)) : bias;
    const float least = scores ? least_score(reached_score(sieve, rows), -2 * bias[query], columns) : -FLT_MAX;

    Candidates list;
    list.count = 0;
    float limit = INFINITY;
    for (uint first = 0; first < rows && is_valid;) {
        uint starts[BATCH];
        uint masks[BATCH];
        uint waiting = 0;
        for (; first < rows && waiting < BATCH; first += STRIP) {
            const uint mask = strip_bits(load_scores(sieve, first, rows) >= least);
            starts[waiting] = first;
            masks[waiting] = mask;
            waiting += mask != 0;
        }
        for (uint w = 0; w < waiting; ++w) {
            uint mask = masks[w];
            do {
                const uint row = starts[w] + 31 - clz(mask & -mask);
                mask &= mask - 1;
                const float squared = padded_squared_distance(ROW(padded, query), ROW(padded, row), columns);
                list.squared[list.count] = as_int(squared);
                list.rows[list.count] = row;
                list.count += row != query && squared < limit;
                if (list.count == CAPACITY) {
                    keep_nearest(&list);
                    limit = as_float(list.squared[K - 1]);
                }
            } while (mask != 0);
        }
    }
    keep_nearest(&list);

    const size_t out = (size_t)(cloud_start + query) * K;
    for (uint i = 0; i < K; ++i) {
        indices[out + i] = i < list.count ? (int)cloud_start + list.rows[i] : -1;
        if (distances) distances[out + i] = i < list.count ? sqrt(as_float(list.squared[i])) : is_valid ? INFINITY : NAN;
    }
}
