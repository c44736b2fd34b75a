// A site is an int4 whose last slots are its coordinates; the others hold 0. Within a box of sites, a key
// packs the cloud and the site so that keys ascend as sites do. `low` is the box's corner, and `bits` its
// widths.
//
// WIDE: 1 if a key needs two words. The first two slots and the cloud then take the high one.

#include "common/lanes.cl"

#if WIDE

typedef ulong2 Key;

INLINE Key join_words(ulong high, ulong low, int4 bits) {
    return (Key)(low, high);
}
INLINE ulong2 split_words(Key key, int4 bits) {
    return key;
}
INLINE uint is_before(Key a, Key b) {
    return (a.y < b.y) | ((a.y == b.y) & (a.x < b.x));
}
INLINE uint is_same(Key a, Key b) {
    return (a.x == b.x) & (a.y == b.y);
}

#else

typedef ulong Key;

INLINE Key join_words(ulong high, ulong low, int4 bits) {
    return high << (bits.z + bits.w) | low;
}
INLINE ulong2 split_words(Key key, int4 bits) {
    const ulong high = key >> (bits.z + bits.w);
    return (ulong2)(key - (high << (bits.z + bits.w)), high);
}
INLINE uint is_before(Key a, Key b) {
    return a < b;
}
INLINE uint is_same(Key a, Key b) {
    return a == b;
}

#endif

#define AFTER_ALL_KEYS ((Key)ULONG_MAX)

// Keys add up as their offsets do, as long as the sum stays in the box.
INLINE Key key_of_offset(uint cloud, uint4 offset, int4 bits) {
    return join_words(((ulong)cloud << bits.x | offset.x) << bits.y | offset.y,
                      (ulong)offset.z << bits.w | offset.w, bits);
}

INLINE Key key_of(uint cloud, int4 site, int4 low, int4 bits) {
    return key_of_offset(cloud, as_uint4(site) - as_uint4(low), bits);
}

// The key of a site that is farther along the last axis.
INLINE Key key_after(Key key, uint steps) {
    return key + join_words(0, steps, (int4)0);
}

INLINE uint low_bits(ulong word, int count) {
    return word & ((1UL << count) - 1);
}

INLINE void unpack_key(Key key, int4 low, int4 bits, __global int4* site, __global uint* cloud) {
    const ulong2 words = split_words(key, bits);
    const uint4 offset = (uint4)(low_bits(words.y >> bits.y, bits.x), low_bits(words.y, bits.y),
                                 (uint)(words.x >> bits.w), low_bits(words.x, bits.w));
    *site = as_int4(as_uint4(low) + offset);
    *cloud = words.y >> (bits.x + bits.y);
}

// The first place from `begin` up to `end` whose key is not before `key`. A mask, unlike a choice, is never
// compiled into a branch.
INLINE uint find_key(__global const Key* keys, uint begin, uint end, Key key) {
    for (uint length = end - begin; length > 0; length /= 2)
        begin += (length - length / 2) & -is_before(keys[begin + length / 2], key);
    return begin;
}
