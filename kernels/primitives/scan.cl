// Exclusive prefix sums by reduce-then-scan. Each work-item takes one run of values.

__kernel void sum_runs(__global const uint* values, uint count, uint run_length, __global uint* sums) {
    const uint run = get_global_id(0);
    const ulong begin = (ulong)run * run_length;
    if (begin >= count) return;
    const uint end = min(count, (uint)begin + run_length);
    uint sum = 0;
    for (uint i = begin; i < end; ++i) sum += values[i];
    sums[run] = sum;
}

// `starts` holds the sum before each run; the first run does not read it.
__kernel void scan_runs(__global uint* values, uint count, uint run_length, __global const uint* starts) {
    const uint run = get_global_id(0);
    const ulong begin = (ulong)run * run_length;
    if (begin >= count) return;
    const uint end = min(count, (uint)begin + run_length);
    uint sum = run == 0 ? 0 : starts[run];
    for (uint i = begin; i < end; ++i) {
        const uint value = values[i];
        values[i] = sum;
        sum += value;
    }
}
