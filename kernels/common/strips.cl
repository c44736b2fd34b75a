// Rows of a matrix, in strips of 16 columns. A kernel receives a matrix as values, offset and stride.

#include "common/lanes.cl"

#define STRIP 16

#define MATRIX(name) __global float *name, uint name##_offset, uint name##_stride
#define ROW(name, row) (name + name##_offset + (size_t)(row) * name##_stride)

#define STRIPS(columns) (((columns) + STRIP - 1) / STRIP)

// load_strip and store_strip touch only the first `count` columns, if there are fewer than a strip.
#define DEFINE_STRIP_ACCESS(space, load, store)                                  \
    static float16 load##_end(space const float* from, uint count, float fill) { \
        float values[STRIP];                                                     \
        vstore16((float16)fill, 0, values);                                      \
        for (uint i = 0; i < count; ++i) values[i] = from[i];                    \
        return vload16(0, values);                                               \
    }                                                                            \
    static void store##_end(float16 strip, space float* to, uint count) {        \
        float values[STRIP];                                                     \
        vstore16(strip, 0, values);                                              \
        for (uint i = 0; i < count; ++i) to[i] = values[i];                      \
    }                                                                            \
    INLINE float16 load(space const float* from, uint count, float fill) {       \
        return count >= STRIP ? vload16(0, from) : load##_end(from, count, fill); \
    }                                                                            \
    INLINE void store(float16 strip, space float* to, uint count) {              \
        if (count >= STRIP) {                                                    \
            vstore16(strip, 0, to);                                              \
        } else {                                                                 \
            store##_end(strip, to, count);                                       \
        }                                                                        \
    }

DEFINE_STRIP_ACCESS(__global, load_strip, store_strip)

// The slope is at most 1.
INLINE float16 activate(float16 values, float negative_slope) {
    return GREATER(values * negative_slope, values);
}

INLINE float greatest_of_strip(float16 values) {
    return greatest_of_8(GREATER(values.lo, values.hi));
}

INLINE uint strip_bits(int16 mask) {
    return mask_bits(mask.lo) | mask_bits(mask.hi) << 8;
}

INLINE float sum_of_strip(float16 values) {
    const float8 eight = values.lo + values.hi;
    const float4 four = eight.lo + eight.hi;
    const float2 two = four.lo + four.hi;
    return two.x + two.y;
}

// For kernels with a work-item for each strip of each row. `rest` counts the columns from this one on.
#define TAKE_STRIP(rows, columns)                                       \
    const uint row = (uint)get_global_id(0) / STRIPS(columns);          \
    const uint column = (uint)get_global_id(0) % STRIPS(columns) * STRIP; \
    const uint rest = columns - column;                                 \
    if (row >= rows) return
