// With -DSTAGED=1 a group copies the mesh that it climbs into local memory.

#include "common/lanes.cl"

#if STAGED
#define MESH_SPACE __local
#else
#define MESH_SPACE __global
#endif

// Also empties the group's queue of tiles.
INLINE MESH_SPACE const float4* stage(__global const float4* mesh, uint size, __local float4* copy,
                                      volatile __local uint* queue) {
    if (get_local_id(0) == 0) *queue = 0;
#if STAGED
    for (uint i = get_local_id(0); i < size; i += get_local_size(0)) copy[i] = mesh[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    return copy;
#else
    barrier(CLK_LOCAL_MEM_FENCE);
    return mesh;
#endif
}

// A mesh to climb is its nodes, and then a graph: where each node's neighbours start and end in that same
// array, followed by the neighbours.
typedef MESH_SPACE const uint* Graph;
