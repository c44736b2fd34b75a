// One point against the 8 points of a leaf, or the 8 boxes of a node. Distances are as in packet.cl.

#include "spatial/walk.cl"

INLINE int8 leaf_distances(__global const float* leaf, float3 point) {
    const float8 x = vload8(0, leaf) - point.x, y = vload8(1, leaf) - point.y, z = vload8(2, leaf) - point.z;
    return as_int8(SQUARED_LENGTH(x, y, z));
}

INLINE int8 box_distances(__global const float* node, float3 point) {
    const float8 x = gaps(node, point.x, point.x), y = gaps(node + 8, point.y, point.y), z = gaps(node + 16, point.z, point.z);
    return as_int8(SQUARED_LENGTH(x, y, z));
}

#define LEAF_PLACES ((int8)(0, 1, 2, 3, 4, 5, 6, 7))
