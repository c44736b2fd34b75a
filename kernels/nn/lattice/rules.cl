// Rule books. On each axis, the window of output o starts at (o * stride + phase) / divisor. The divisor is 1
// unless the filter is fractional, and then nothing is negative. `filter_corner` is the size of a tetrahedral
// filter, or 0.

#include "nn/lattice/collect.cl"

INLINE int4 floor_divide(int4 value, int4 divisor) {
    const int4 sign = value >> 31;
    return (value ^ sign) / divisor ^ sign;
}

// The outputs along one axis that have a tap on the input.
#define FOR_READERS(axis)                                                                \
    for (output.axis = first.axis; output.axis <= last.axis; ++output.axis)              \
        if (dilation.axis == 1 || (shifted.axis - output.axis * stride.axis) % dilation.axis == 0)

// Names the outputs that read each input.
__kernel void reach_outputs(__global const int4* sites, __global const uint* clouds, uint count, int4 span,
                            int4 stride, int4 phase, int4 divisor, int4 dilation, uint filter_corner,
                            COLLECTOR_PARAMETERS) {
    const uint i = get_global_id(0);
    if (i >= count) return;
    Collector collector = NEW_COLLECTOR;
    const uint cloud = clouds[i];
    const int4 shifted = (sites[i] + 1) * divisor - 1 - phase;
    const int4 first = max(low, floor_divide(shifted - span * divisor, stride) + 1);
    const int4 last = min(high, floor_divide(shifted, stride));
    int4 output;
    FOR_READERS(x) FOR_READERS(y) FOR_READERS(z) {
        output.w = first.w;
        if (filter_corner) {
            const int4 offset = shifted - output * stride;
            const int excess = offset.x + offset.y + offset.z + offset.w - (span.w - 1);
            if (excess > 0) output.w += (excess + stride.w - 1) / stride.w;
        }
        if (dilation.w == 1) {
            collect_run(&collector, cloud, output, last.w);
            continue;
        }
        for (; output.w <= last.w; ++output.w) {
            if ((shifted.w - output.w * stride.w) % dilation.w == 0) collect_run(&collector, cloud, output, output.w);
        }
    }
    finish_collecting(&collector);
}

// Keys that match_taps may read after the inputs' last. As in rule_table.cpp.
#define END_KEYS 5

// The keys of the inputs, and of the start of each output's window. Both ascend.
__kernel void key_windows(__global const int4* inputs, __global const uint* input_clouds, uint input_count,
                          __global const int4* outputs, __global const uint* output_clouds, uint output_count,
                          int4 stride, int4 phase, int4 divisor, int4 low, int4 bits, __global Key* keys,
                          __global Key* starts) {
    const uint i = get_global_id(0);
    if (i < input_count) {
        keys[i] = key_of(input_clouds[i], inputs[i], low, bits);
    } else if (i < input_count + END_KEYS) {
        keys[i] = AFTER_ALL_KEYS;
    }
    if (i >= output_count) return;
    int4 start = outputs[i] * stride + phase;
    if ((divisor.x | divisor.y | divisor.z | divisor.w) != 1) start /= divisor;
    starts[i] = key_of(output_clouds[i], start, low, bits);
}

// The taps of a tetrahedral filter that come before this one.
INLINE uint taps_before(uint4 tap, uint size) {
    const uint a = size, b = a - tap.x, c = b - tap.y, d = c - tap.z;
    return (a * (a + 1) * (a + 2) * (a + 3) - b * (b + 1) * (b + 2) * (b + 3)) / 24 +
           (b * (b + 1) * (b + 2) - c * (c + 1) * (c + 2)) / 6 + (c * (c + 1) - d * (d + 1)) / 2 + tap.w;
}

// As find_key, for a key that is likely to be near `begin`.
INLINE uint gallop_to_key(__global const Key* keys, uint begin, uint end, Key key) {
    uint step = 8;
    for (; step < end - begin && is_before(keys[begin + step], key); step *= 2) begin += step;
    return find_key(keys, begin, min(end, begin + step), key);
}

// A line is `line_length` taps that read adjacent sites, and a filter has `lines` of them along each axis. A
// work-item takes one line of a run of outputs. What that reads ascends, so it merges and seldom searches.
// An order is the row of each sorted site, or null if the rows ascend.
__kernel void match_taps(__global const Key* keys, __global const uint* input_order, uint input_count,
                         __global const Key* starts, __global const uint* output_order, uint output_count,
                         uint run_length, uint4 lines, uint line_length, uint4 dilation, uint filter_corner,
                         uint taps, int4 bits, __global int* rows) {
    const uint line_count = lines.x * lines.y * lines.z * lines.w;
    const uint line = get_global_id(0) % line_count, begin = get_global_id(0) / line_count * run_length;
    if (begin >= output_count) return;
    const uint4 tap = (uint4)line / (uint4)(lines.y * lines.z * lines.w, lines.z * lines.w, lines.w, 1) % lines;
    uint first_tap = line * line_length;
    if (filter_corner) {
        const uint sum = tap.x + tap.y + tap.z + tap.w;
        if (sum >= filter_corner) return;
        line_length = min(line_length, filter_corner - sum);
        first_tap = taps_before(tap, filter_corner);
    }
    const Key offset = key_of_offset(0, tap * dilation, bits);
    uint cursor = find_key(keys, 0, input_count, starts[begin] + offset);
    for (uint o = begin, end = min(output_count, begin + run_length); o < end; ++o) {
        Key key = starts[o] + offset;
        __global const Key* near = keys + cursor;
        cursor += is_before(near[0], key) + is_before(near[1], key) + is_before(near[2], key) + is_before(near[3], key);
        if (is_before(near[4], key)) cursor = gallop_to_key(keys, cursor, input_count, key);
        __global int* row = rows + (size_t)(output_order ? output_order[o] : o) * taps + first_tap;
        for (uint t = 0, place = cursor; t < line_length; ++t, key = next_key(key)) {
            const uint is_active = is_same(keys[place], key);
            row[t] = (input_order ? input_order[min(place, input_count - 1)] : place) | (is_active - 1);
            place += is_active;
        }
    }
}

__kernel void clear_rows(uint count, __global int* rows) {
    if (get_global_id(0) < count) rows[get_global_id(0)] = -1;
}

__kernel void invert_rows(__global const int* rows, uint output_count, uint taps, __global int* inverse) {
    const uint output = get_global_id(0);
    if (output >= output_count) return;
    for (uint tap = 0; tap < taps; ++tap) {
        const int input = rows[output * taps + tap];
        if (input >= 0) inverse[input * taps + tap] = output;
    }
}

__kernel void count_pairs(__global const int* rows, uint count, uint run_length, __global uint* pairs) {
    const uint run = get_global_id(0);
    if ((ulong)run * run_length >= count) return;
    uint sum = 0;
    for (uint i = run * run_length, end = min(count, i + run_length); i < end; ++i) sum += rows[i] >= 0;
    pairs[run] = sum;
}
