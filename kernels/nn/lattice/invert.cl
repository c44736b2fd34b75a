// The inverse of a rule book, into a table of -1. Under one tap, no two outputs read the same input.

#include "common/lanes.cl"

// Most entries are empty, so a work-item skips those of 4 * LANES without a branch for each. The table's
// buffer holds a whole number of those.
__kernel void invert_rows(__global const int* rows, uint entries, uint taps, __global int* inverse) {
    const uint first = get_global_id(0) * 4 * LANES;
    if (first >= entries) return;
    uint active = 0;
    UNROLL for (uint i = 0; i < 4 * LANES; i += LANES)
        active |= lane_bits(load_lanes(rows + first + i) >= 0) << i;
    if (entries - first < 4 * LANES) active &= (1u << (entries - first)) - 1;
    for (; active; active &= active - 1) {
        const uint entry = first + 31 - clz(active & -active), output = entry / taps;
        inverse[(rows[entry] - output) * taps + entry] = output;
    }
}
