// One stable pass of a least-digit-first radix sort. Each work-item takes a run of keys and owns a set of
// counters, so there are no atomics and no barriers.
//
// KEY: uint or ulong.  MAX_DIGITS: counters for each work-item.  GROUP: the largest work-group.

#include "common/look_ahead.cl"

#define COUNTER(digit) counters[(digit) * GROUP + get_local_id(0)]

// The table of counts is ordered by digit and then by run, so that its prefix sums are the destinations.
__kernel void count_digits(__global const KEY* keys, uint count, uint run_length, uint runs, uint shift,
                           uint digits, __global uint* table) {
    __local uint counters[MAX_DIGITS * GROUP];
    const uint run = get_global_id(0);
    if (run >= runs) return;
    for (uint digit = 0; digit < digits; ++digit) COUNTER(digit) = 0;
    const uint end = min(count, (run + 1) * run_length);
    for (uint i = run * run_length; i < end; ++i) ++COUNTER((keys[i] >> shift) & (digits - 1));
    for (uint digit = 0; digit < digits; ++digit) table[digit * runs + run] = COUNTER(digit);
}

__kernel void scatter_by_digit(__global const KEY* keys, __global const uint* values, uint count,
                               uint run_length, uint runs, uint shift, uint digits, __global const uint* table,
                               __global KEY* sorted_keys, __global uint* sorted_values) {
    __local uint counters[MAX_DIGITS * GROUP];
    const uint run = get_global_id(0);
    if (run >= runs) return;
    for (uint digit = 0; digit < digits; ++digit) COUNTER(digit) = table[digit * runs + run];
    const uint end = min(count, (run + 1) * run_length);
    for (uint i = run * run_length; i < end; ++i) {
        const KEY key = keys[i];
        const uint destination = COUNTER((key >> shift) & (digits - 1))++;
#if FETCHES_AHEAD
        FETCH(sorted_keys + destination + 64 / sizeof(KEY));
        FETCH(sorted_values + destination + 16);
#endif
        sorted_keys[destination] = key;
        sorted_values[destination] = values[i];
    }
}
