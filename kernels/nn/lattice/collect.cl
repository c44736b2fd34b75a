// For kernels that name sites, in any order and with repeats. The host runs one either once, to mark a
// bitmap, or twice: to count each work-item's sites, and then to list their keys. See collect.hpp.

#include "nn/lattice/keys.cl"

typedef struct {
    int4 low, high, bits;
    int corner;  // the size of a tetrahedral grid, or 0
    __global uint* marks;
    __global uint* places;
    __global Key* keys;
    uint place;
} Collector;

#define COLLECTOR_PARAMETERS                                                                 \
    int4 low, int4 high, int4 bits, int corner, __global uint *marks, __global uint *places, \
        __global Key *keys
#define NEW_COLLECTOR \
    { low, high, bits, corner, marks, places, keys, keys ? places[get_global_id(0)] : 0 }

// Names the sites from `site` to `last` along the last axis. They lie in the box, but need not in the corner.
INLINE void collect_run(Collector* collector, uint cloud, int4 site, int last) {
    if (collector->corner) last = min((long)last, (long)collector->corner - 1 - site.x - site.y - site.z);
    if (last < site.w) return;
    uint length = last - site.w + 1;
    Key key = key_of(cloud, site, collector->low, collector->bits);
#if !WIDE
    if (collector->marks) {
        for (uint taken; length; key += taken, length -= taken) {
            taken = min(length, 32 - (uint)key % 32);
            atomic_or(collector->marks + key / 32, UINT_MAX >> (32 - taken) << (uint)key % 32);
        }
        return;
    }
#endif
    if (collector->keys) {
        // Most runs have one site or two, and these need no branch.
        __global Key* listed = collector->keys + collector->place;
        listed[length - 1] = key_after(key, length - 1);
        listed[0] = key;
        for (uint i = 2; i < length; ++i) listed[i - 1] = key_after(key, i - 1);
    }
    collector->place += length;
}

INLINE void finish_collecting(const Collector* collector) {
    if (collector->places && !collector->keys) collector->places[get_global_id(0)] = collector->place;
}
