// The outputs of a rule book. On each axis, the window of output o starts at (o * stride + phase) / divisor.
// The divisor is 1 unless the filter is fractional. `filter_corner` is the size of a tetrahedral filter, or
// 0.

#include "nn/lattice/collect.cl"

INLINE int4 floor_divide(int4 value, int4 divisor) {
    const int4 less = divisor - 1;
    if ((less.x | less.y | less.z | less.w) <= 1) return value >> less;
    const int4 sign = value >> 31;
    return (value ^ sign) / divisor ^ sign;
}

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
    if ((dilation.x | dilation.y | dilation.z | dilation.w) == 1) {
        // One loop for all lines, since each loop ends in a branch that is hard to predict.
        const int4 counts = max(last - first + 1, (int4)0);
        for (int lines = counts.x * counts.y * counts.z, x = first.x, y = first.y, z = first.z; lines > 0;
             --lines) {
            int4 output = (int4)(x, y, z, first.w);
            const int4 offset = shifted - output * stride;
            const int excess = offset.x + offset.y + offset.z + offset.w - (span.w - 1);
            if (filter_corner) output.w += (max(excess, 0) + stride.w - 1) / stride.w;
            collect_run(&collector, cloud, output, last.w);
            const int ends_z = z == last.z, ends_y = ends_z & (y == last.y);
            x += ends_y;
            y += ends_z - ends_y * counts.y;
            z += 1 - ends_z * counts.z;
        }
    } else {
        int4 output;
#define FOR_READERS(axis)                                                   \
    for (output.axis = first.axis; output.axis <= last.axis; ++output.axis) \
        if ((shifted.axis - output.axis * stride.axis) % dilation.axis == 0)
        FOR_READERS(x)
            FOR_READERS(y)
                FOR_READERS(z)
                    FOR_READERS(w) {
                        const int4 offset = shifted - output * stride;
                        if (!filter_corner || offset.x + offset.y + offset.z + offset.w < span.w)
                            collect_run(&collector, cloud, output, output.w);
                    }
    }
    finish_collecting(&collector);
}
