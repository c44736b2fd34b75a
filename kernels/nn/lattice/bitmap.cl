// Sites in a small box need no sort: a bit for each key gives each one once, and ascending. A block is 8
// words.

#include "nn/lattice/keys.cl"

__kernel void count_marks(__global const uint8* marks, uint blocks, __global uint* counts) {
    const uint block = get_global_id(0);
    if (block >= blocks) return;
    const uint8 eight = popcount(marks[block]);
    const uint4 four = eight.lo + eight.hi;
    counts[block] = four.x + four.y + four.z + four.w;
}

// `places` holds the prefix sums of the counts.
__kernel void find_marked_clouds(__global const uint* marks, __global const uint* places, uint cloud_count,
                                 int4 bits, __global uint* offsets) {
    const uint cloud = get_global_id(0);
    if (cloud > cloud_count) return;
    const Key key = key_of_offset(cloud, (uint4)0, bits);
    uint place = places[key / 256];
    for (uint word = key / 256 * 8; word < key / 32; ++word) place += popcount(marks[word]);
    offsets[cloud] = place + popcount(low_bits(marks[key / 32], key % 32));
}

// The last block is empty, and takes no work-item.
__kernel void list_marks(__global const uint* marks, uint blocks, __global const uint* places, int4 low,
                         int4 bits, __global int4* sites, __global uint* clouds) {
    const uint block = get_global_id(0);
    if (block + 1 >= blocks) return;
    const uint end = places[block + 1];
    for (uint place = places[block], word = 8 * block; place < end; ++word) {
        for (uint left = marks[word]; left; left &= left - 1, ++place)
            unpack_key(32 * (Key)word + 31 - clz(left & -left), low, bits, sites + place, clouds + place);
    }
}
