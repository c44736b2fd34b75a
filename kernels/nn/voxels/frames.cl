// Thresholded differences of a film's frames. A pixel is an int4 like a site, which is the pixel plus
// `shift`. `pitch` counts the pixels of one step along each axis, and `frame_pixels` those of a frame.

#include "nn/lattice/collect.cl"

INLINE __global const float* pixel_at(__global const float* frames, int4 pixel, uint4 pitch, uint channels) {
    const uint4 steps = as_uint4(pixel) * pitch;
    return frames + (size_t)(steps.x + steps.y + steps.z + steps.w) * channels;
}

// The difference from the next frame, or 0 if it is small or not finite.
INLINE float change_of(__global const float* value, size_t frame_values, float threshold) {
    const float change = value[frame_values] - value[0];
    return (fabs(change) > threshold) & (fabs(change) <= FLT_MAX) ? change : 0;
}

// A work-item for each site of the collector's box.
__kernel void find_changes(__global const float* frames, uint4 pitch, uint frame_pixels, uint channels,
                           int4 shift, float threshold, uint count, COLLECTOR_PARAMETERS) {
    if (get_global_id(0) >= count) return;
    Collector collector = NEW_COLLECTOR;
    const uint4 size = as_uint4(high - low + 1);
    const uint4 steps = (uint4)(size.y * size.z * size.w, size.z * size.w, size.w, 1);
    const int4 site = low + as_int4((uint4)((uint)get_global_id(0)) / steps % size);
    __global const float* pixel = pixel_at(frames, site - shift, pitch, channels);
    bool has_changed = false;
    for (uint channel = 0; channel < channels; ++channel)
        has_changed |= change_of(pixel + channel, (size_t)frame_pixels * channels, threshold) != 0;
    if (has_changed) collect_run(&collector, 0, site, site.w);
    finish_collecting(&collector);
}

__kernel void take_changes(__global const float* frames, uint4 pitch, uint frame_pixels, uint channels,
                           int4 shift, float threshold, __global const int4* sites, uint count,
                           __global float* features) {
    const uint i = get_global_id(0);
    if (i >= count) return;
    __global const float* pixel = pixel_at(frames, sites[i] - shift, pitch, channels);
    for (uint channel = 0; channel < channels; ++channel)
        features[(size_t)i * channels + channel] =
            change_of(pixel + channel, (size_t)frame_pixels * channels, threshold);
}
