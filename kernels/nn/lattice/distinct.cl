// From sites in any order, with repeats, to each one once and ascending: by sorting their keys.

#include "nn/lattice/keys.cl"

// The sites of the cloud after the last are `low`, whatever they hold.
__kernel void key_sites(__global const int4* sites, __global const uint* clouds, uint count, uint cloud_count,
                        int4 low, int4 bits, __global Key* keys) {
    const uint i = get_global_id(0);
    if (i < count) keys[i] = key_of(clouds[i], clouds[i] == cloud_count ? low : sites[i], low, bits);
}

__kernel void number_rows(uint count, __global uint* rows) {
    if (get_global_id(0) < count) rows[get_global_id(0)] = get_global_id(0);
}

#if WIDE

__kernel void gather_words(__global const ulong* keys, __global const uint* order, uint count, uint word,
                           __global ulong* words) {
    const uint i = get_global_id(0);
    if (i < count) words[i] = keys[2 * (size_t)order[i] + word];
}

__kernel void gather_keys(__global const Key* keys, __global const uint* order, uint count,
                          __global Key* sorted) {
    const uint i = get_global_id(0);
    if (i < count) sorted[i] = keys[order[i]];
}

#endif

// There is one more mark than keys, so that their prefix sums, the `places` below, end with the total.
__kernel void mark_firsts(__global const Key* keys, uint count, __global uint* marks) {
    const uint i = get_global_id(0);
    if (i <= count) marks[i] = i < count && (i == 0 || !is_same(keys[i - 1], keys[i]));
}

__kernel void find_clouds(__global const Key* keys, uint count, __global const uint* places, uint cloud_count,
                          int4 bits, __global uint* offsets) {
    const uint cloud = get_global_id(0);
    if (cloud <= cloud_count)
        offsets[cloud] = places[find_key(keys, 0, count, key_of_offset(cloud, (uint4)0, bits))];
}

__kernel void list_firsts(__global const Key* keys, uint count, __global const uint* places, uint site_count,
                          int4 low, int4 bits, __global int4* sites, __global uint* clouds) {
    const uint i = get_global_id(0);
    if (i >= count) return;
    const uint place = places[i];
    if (places[i + 1] != place && place < site_count)
        unpack_key(keys[i], low, bits, sites + place, clouds + place);
}
