// Two ways to keep a CPU from stalling on irregular data.

#include "common/lanes.cl"

// A CPU cannot foresee a scattered read or write. A fetch of any address is harmless.
#if LANES > 1 && defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define FETCHES_AHEAD 1
#define FETCH(pointer) __builtin_prefetch((const void*)(size_t)(pointer), 0, 2)
#else
#define FETCHES_AHEAD 0
#endif

// Looping over set bits spares a CPU a guess at each empty tap.
#define LOWEST_BIT(bits) ((uint)popcount(~(bits) & ((bits) - 1)))
