// A bitonic network for any count. Each merge starts by comparing mirrored positions, so every comparison
// sorts upwards, and the missing pairs past the end act as pairs that never move. Equal keys are ordered by
// value.
//
// KEY: uint or ulong.  TILE: pairs that a work-group holds in local memory.

#include "common/lanes.cl"

#define ORDER_PAIRS(keys, values, low, high)                                                              \
    {                                                                                                     \
        const KEY low_key = keys[low], high_key = keys[high];                                             \
        const uint low_value = values[low], high_value = values[high];                                    \
        const bool swap = (high_key < low_key) | ((high_key == low_key) & (high_value < low_value));      \
        keys[low] = swap ? high_key : low_key;                                                            \
        keys[high] = swap ? low_key : high_key;                                                           \
        values[low] = swap ? high_value : low_value;                                                      \
        values[high] = swap ? low_value : high_value;                                                     \
    }

// Runs `steps` steps of the network within each tile, from the step of that merge size and stride.
__kernel void bitonic_tiles(__global KEY* keys, __global uint* values, uint count, uint size, uint stride,
                            uint steps) {
    __local KEY tile_keys[TILE];
    __local uint tile_values[TILE];
    const uint first = get_group_id(0) * TILE;
    for (uint i = get_local_id(0); i < TILE; i += get_local_size(0)) {
        tile_keys[i] = first + i < count ? keys[first + i] : ~(KEY)0;
        tile_values[i] = first + i < count ? values[first + i] : ~0u;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    uint step = 0;
    do {
        const uint flip = 2 * stride == size ? size - 1 : stride;
        for (uint pair = get_local_id(0); pair < TILE / 2; pair += get_local_size(0)) {
            const uint low = 2 * pair - (pair & (stride - 1));
            ORDER_PAIRS(tile_keys, tile_values, low, low ^ flip)
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        const bool merged = stride == 1;
        stride = merged ? size : stride / 2;
        size = merged ? 2 * size : size;
    } while (++step < steps);
    for (uint i = get_local_id(0); i < TILE && first + i < count; i += get_local_size(0)) {
        keys[first + i] = tile_keys[i];
        values[first + i] = tile_values[i];
    }
}

// Three steps at once, in registers: those of strides 4 * `stride`, 2 * `stride` and `stride`.
__kernel void bitonic_steps(__global KEY* keys, __global uint* values, uint count, uint stride,
                            uint starts_merge) {
    const uint item = get_global_id(0);
    const uint offset = item & (stride - 1);
    const uint first = 8 * (item - offset);
    uint positions[8];
    KEY own_keys[8];
    uint own_values[8];
    UNROLL for (uint i = 0; i < 8; ++i) {
        positions[i] = first + i * stride + (starts_merge && i >= 4 ? stride - 1 - offset : offset);
        own_keys[i] = positions[i] < count ? keys[positions[i]] : ~(KEY)0;
        own_values[i] = positions[i] < count ? values[positions[i]] : ~0u;
    }
    if (starts_merge) {
        UNROLL for (uint i = 0; i < 4; ++i) ORDER_PAIRS(own_keys, own_values, i, 7 - i)
    } else {
        UNROLL for (uint i = 0; i < 4; ++i) ORDER_PAIRS(own_keys, own_values, i, i + 4)
    }
    UNROLL for (uint i = 0; i < 4; ++i) ORDER_PAIRS(own_keys, own_values, i + (i & 2), i + (i & 2) + 2)
    UNROLL for (uint i = 0; i < 4; ++i) ORDER_PAIRS(own_keys, own_values, 2 * i, 2 * i + 1)
    UNROLL for (uint i = 0; i < 8; ++i) {
        if (positions[i] >= count) continue;
        keys[positions[i]] = own_keys[i];
        values[positions[i]] = own_values[i];
    }
}
