// Voxel thinning through a hash table of rows, with linear probing. Which slot a voxel gets depends on timing,
// but the row that ends up in it does not: a row only ever gives way to a better one of the same voxel.

#define VACANT UINT_MAX
#define INVALID ULONG_MAX

// As in thin.cpp.
typedef struct {
    ulong voxel[2];
    ulong rank;
} Claim;

__kernel void fill(__global uint* values, uint count, uint value) {
    if (get_global_id(0) < count) values[get_global_id(0)] = value;
}

__kernel void claim_voxels(__global const Claim* claims, uint begin, uint end, uint slots, __global uint* table) {
    const uint row = begin + get_global_id(0);
    if (row >= end) return;
    const Claim own = claims[row];
    if (own.rank == INVALID) return;
    // Each product carries low bits up, and each shift brings high bits down.
    const ulong odd = 0x9e3779b97f4a7c15UL;
    ulong hash = (own.voxel[0] ^ own.voxel[0] >> 32) * odd + own.voxel[1];
    hash = (hash ^ hash >> 32) * odd;
    hash = (hash ^ hash >> 32) * odd;
    uint slot = (hash >> 32) * slots >> 32;
    for (uint expected = VACANT, holder; (holder = atomic_cmpxchg(table + slot, expected, row)) != expected;) {
        const Claim rival = claims[holder];
        if (rival.voxel[0] != own.voxel[0] || rival.voxel[1] != own.voxel[1]) {
            slot = slot + 1 == slots ? 0 : slot + 1;
        } else if (own.rank < rival.rank || (own.rank == rival.rank && row < holder)) {
            expected = holder;
        } else {
            return;
        }
    }
}

__kernel void mark_holders(__global const uint* table, uint slots, __global uint* marks) {
    const uint slot = get_global_id(0);
    if (slot < slots && table[slot] != VACANT) marks[table[slot]] = 1;
}

// `places` holds the prefix sums of the marks.
__kernel void list_marked(__global const uint* places, uint count, __global int* rows) {
    const uint row = get_global_id(0);
    if (row < count && places[row + 1] != places[row]) rows[places[row]] = row;
}
