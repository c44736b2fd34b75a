// The only file that looks at the lane width. A work-item holds LANES values side by side: 8 fill a CPU's
// vector register, and 1 leaves the widening to a GPU's hardware.
//
// Comparing lanes gives a mask, whose "true" is -1 in a vector and 1 in a scalar. Use masks only with
// ?:, &, |, ! and any_lane.

// Unfused arithmetic gives the same bits on every device, and the same bits for a box as for a point on it.
#pragma OPENCL FP_CONTRACT OFF

#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("unroll")

#define FOR_EACH_LANE(lane) UNROLL for (uint lane = 0; lane < LANES; ++lane)

// Bit i of the result is set where element i of the mask is true.
INLINE uint mask_bits(int8 mask) {
#if defined(__AVX__) && defined(__clang__)
    // One instruction, which the compiler does not find by itself. PoCL's any() is four branches.
    return __builtin_ia32_movmskps256(as_float8(mask));
#else
    const int8 bits = mask & (int8)(1, 2, 4, 8, 16, 32, 64, 128);
    const int4 four = bits.lo | bits.hi;
    const int2 two = four.lo | four.hi;
    return two.x | two.y;
#endif
}

#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))

#define DEFINE_REDUCTION(name, type, pick)            \
    INLINE type name(type##8 values) {                \
        const type##4 four = pick(values.lo, values.hi); \
        const type##2 two = pick(four.lo, four.hi);   \
        return pick(two.x, two.y);                    \
    }

DEFINE_REDUCTION(least_of_8, float, LESSER)
DEFINE_REDUCTION(greatest_of_8, float, GREATER)

#if LANES == 8

typedef float8 floats;
typedef int8 ints;
#define LANE_NUMBERS ((int8)(0, 1, 2, 3, 4, 5, 6, 7))
#define as_ints as_int8
#define as_floats as_float8
#define to_ints convert_int8
#define to_floats convert_float8
#define first_lane(values) ((values).s0)
#define load_lanes(pointer) vload8(0, pointer)
#define store_lanes(values, pointer) vstore8(values, 0, pointer)
#define least_float least_of_8
#define greatest_float greatest_of_8
DEFINE_REDUCTION(least_int, int, LESSER)
DEFINE_REDUCTION(greatest_int, int, GREATER)
#define lane_bits mask_bits

#elif LANES == 1

typedef float floats;
typedef int ints;
#define LANE_NUMBERS 0
#define as_ints as_int
#define as_floats as_float
#define to_ints convert_int
#define to_floats convert_float
#define first_lane(values) (values)
#define load_lanes(pointer) (*(pointer))
#define store_lanes(values, pointer) (*(pointer) = (values))
#define least_float(values) (values)
#define greatest_float(values) (values)
#define least_int(values) (values)
#define greatest_int(values) (values)
#define lane_bits(mask) ((mask) & 1)

#endif

#define any_lane(mask) (lane_bits(mask) != 0)
