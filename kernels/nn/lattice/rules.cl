// The table of a rule book. reach.cl describes the windows.

#include "nn/lattice/keys.cl"

// The keys that a merge passes without a branch.
#define NEAR 4
// As in rule_table.cpp: the keys that a merge may read after the inputs' last, and the counters of pairs.
#define END_KEYS 32
#define PAIR_COUNTERS 32

// The keys of the inputs, and of the start of each output's window. Both ascend.
__kernel void key_windows(__global const int4* inputs, __global const uint* input_clouds, uint input_count,
                          __global const int4* outputs, __global const uint* output_clouds, uint output_count,
                          int4 stride, int4 phase, int4 divisor, int4 low, int4 bits, __global Key* keys,
                          __global Key* starts, __global uint* pairs) {
    const uint i = get_global_id(0);
    if (i < PAIR_COUNTERS) pairs[i] = 0;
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
    uint step = 2 * NEAR;
    for (; step < end - begin && is_before(keys[begin + step], key); step *= 2) begin += step;
    return find_key(keys, begin, min(end, begin + step), key);
}

// The place of `key`, which is at the cursor or after it, and most often just after.
INLINE uint advance_to_key(__global const Key* keys, uint cursor, uint count, Key key) {
    __global const Key* near = keys + cursor;
    if (is_before(near[NEAR], key)) return gallop_to_key(keys, cursor, count, key);
    UNROLL for (uint i = 0; i < NEAR; ++i)
        cursor += is_before(near[i], key);
    return cursor;
}

// Taps that read adjacent sites.
typedef struct {
    Key offset;  // of its first site, from the window's start
    uint first_tap;
    uint length;
    uint cursor;  // in the inputs' keys
} Line;

// As in rule_table.cpp. Each step of a merge waits for the one before, so a CPU needs several side by side.
#define MOST_LINES (LANES == 1 ? 1 : 16)

// Fills those lines in the rows of the outputs from `begin` to `end`, and returns their pairs. `length` is
// that of all lines, or 0.
INLINE uint merge_lines(__global const Key* keys, __global const uint* input_order, uint input_count,
                        __global const Key* starts, __global const uint* output_order, uint begin, uint end,
                        Line* lines, uint line_count, uint length, uint taps, __global int* rows) {
    uint pairs = 0;
    for (uint o = begin; o < end; ++o) {
        const Key start = starts[o];
        __global int* row = rows + (output_order ? output_order[o] : o) * taps;
        for (uint l = 0; l < line_count; ++l) {
            const Key key = start + lines[l].offset;
            const uint first = lines[l].cursor = advance_to_key(keys, lines[l].cursor, input_count, key);
            __global int* entries = row + lines[l].first_tap;
            uint place = first;
            UNROLL for (uint t = 0; t < (length ? length : lines[l].length); ++t) {
                const uint is_active = is_same(keys[place], key_after(key, t));
                entries[t] =
                    (input_order ? input_order[min(place, input_count - 1)] : place) | (is_active - 1);
                place += is_active;
            }
            pairs += place - first;
        }
    }
    return pairs;
}

// The cube around a filter has `shape` lines along each axis, of `length` taps each. A work-item takes a
// bundle of lines for a run of outputs. What a line reads ascends with them, so it merges and seldom
// searches. An order is the row of each sorted site, or null if the rows ascend.
__kernel void match_taps(__global const Key* keys, __global const uint* input_order, uint input_count,
                         __global const Key* starts, __global const uint* output_order, uint output_count,
                         uint run_length, uint4 shape, uint length, uint4 dilation, uint filter_corner,
                         uint taps, int4 bits, __global int* rows, __global uint* pairs) {
    const uint4 steps = (uint4)(shape.y * shape.z * shape.w, shape.z * shape.w, shape.w, 1);
    const uint item = get_global_id(0), all_lines = shape.x * steps.x;
    const uint bundles = (all_lines + MOST_LINES - 1) / MOST_LINES, begin = item / bundles * run_length;
    if (begin >= output_count) return;
    const uint end = min(output_count, begin + run_length);

    Line lines[MOST_LINES];
    uint count = 0;
    for (uint l = item % bundles * MOST_LINES, last = min(all_lines, l + MOST_LINES); l < last; ++l) {
        const uint4 tap = (uint4)l / steps % shape;
        const uint sum = tap.x + tap.y + tap.z + tap.w;
        if (filter_corner && sum >= filter_corner) continue;
        const Key offset = key_of_offset(0, tap * dilation, bits);
        lines[count].offset = offset;
        lines[count].first_tap = filter_corner ? taps_before(tap, filter_corner) : l * length;
        lines[count].length = filter_corner ? min(length, filter_corner - sum) : length;
        lines[count++].cursor = find_key(keys, 0, input_count, starts[begin] + offset);
    }
    // The usual cases have constants for the compiler.
    const bool is_usual = !input_order && !output_order && !filter_corner;
    uint found;
    if (is_usual && length == 2) {
        found = merge_lines(keys, 0, input_count, starts, 0, begin, end, lines, count, 2, taps, rows);
    } else if (is_usual && length == 3) {
        found = merge_lines(keys, 0, input_count, starts, 0, begin, end, lines, count, 3, taps, rows);
    } else {
        found = merge_lines(keys, input_order, input_count, starts, output_order, begin, end, lines, count, 0,
                            taps, rows);
    }
    if (found) atomic_add(pairs + get_group_id(0) % PAIR_COUNTERS, found);
}
