// How the clouds of a batch lie in memory: each as the leaves and nodes of layout.cl.
//
// A bucket is the 64 positions under one level-1 node. Each cloud takes whole buckets, at least one, padded
// with points at infinity and rows of -1. Where it starts follows from its offset alone, so the host needs no
// table. A cloud's header is the number of its valid points, and then the first node of each level.

#include "spatial/layout.cl"

#define BUCKET_POINTS 64
#define HEADER_VALUES 12

// Without `offsets`, every cloud has `size` points.
#define FOREST_PARAMETERS(name, access)                                                                     \
    __global const uint* name##_offsets, uint name##_size, uint name##_clouds, __global access float* name##_leaves, \
        __global access int* name##_rows, __global access float* name##_nodes, __global access uint* name##_headers

typedef struct {
    uint number;
    uint first_row, count;
    uint first_slot;  // where its positions start among those of the forest
} Cloud;

INLINE uint first_row_of(__global const uint* offsets, uint size, uint number) {
    return offsets ? offsets[number] : number * size;
}

INLINE Cloud cloud_by_number(__global const uint* offsets, uint size, uint number) {
    const uint first_row = first_row_of(offsets, size, number);
    const Cloud cloud = {number, first_row, first_row_of(offsets, size, number + 1) - first_row,
                         (first_row / BUCKET_POINTS + number) * BUCKET_POINTS};
    return cloud;
}

INLINE Cloud cloud_by_slot(__global const uint* offsets, uint size, uint clouds, uint slot) {
    uint first = 0;
    for (uint length = clouds; length > 1; length -= length / 2) {
        if (cloud_by_number(offsets, size, first + length / 2).first_slot <= slot) first += length / 2;
    }
    return cloud_by_number(offsets, size, first);
}

#define CLOUD(name, number) cloud_by_number(name##_offsets, name##_size, number)
#define CLOUD_AT(name, slot) cloud_by_slot(name##_offsets, name##_size, name##_clouds, slot)

// A cloud's share of a forest's buffers. It has fewer than two nodes for each bucket, or just two.
#define FIRST_NODE(cloud) ((size_t)(cloud).first_slot / BUCKET_POINTS * 2)
#define LEAVES(name, cloud) (name##_leaves + 3 * (size_t)(cloud).first_slot)
#define ROWS(name, cloud) (name##_rows + (cloud).first_slot)
#define NODES(name, cloud) (name##_nodes + FIRST_NODE(cloud) * NODE_FLOATS)
#define HEADER(name, cloud) (name##_headers + (size_t)(cloud).number * HEADER_VALUES)
#define VALID_POINTS(name, cloud) HEADER(name, cloud)[0]
#define LEVEL_STARTS(name, cloud) (HEADER(name, cloud) + 1)

// The number of a level's nodes. Level 0 is the leaves.
INLINE uint level_width(Cloud cloud, uint level) {
    const uint last_bucket = (max(cloud.count, 1u) - 1) / BUCKET_POINTS;
    return level == 0 ? 8 * (last_bucket + 1) : (last_bucket >> 3 * (level - 1)) + 1;
}

// At least two, so that every bucket has a box.
INLINE uint level_count(Cloud cloud) {
    return 1 + (34 - clz((level_width(cloud, 1) - 1) | 1)) / 3;
}
