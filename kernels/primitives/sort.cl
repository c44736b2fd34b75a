// What turns a sort of (key, position) pairs into a stable sort of the caller's pairs.
//
// KEY: uint or ulong.

__kernel void number_keys(__global const KEY* keys, uint count, __global KEY* copies, __global uint* positions) {
    const uint i = get_global_id(0);
    if (i >= count) return;
    copies[i] = keys[i];
    positions[i] = i;
}

__kernel void fetch_values(__global const uint* values, uint count, __global uint* positions) {
    const uint i = get_global_id(0);
    if (i < count) positions[i] = values[positions[i]];
}
