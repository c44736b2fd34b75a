// Walks the samples of a grid or a point set, and merges one object's distances into the scene's.
//
// A packet is LANES samples that lie together. A tile is a run of packets, each next to the one before, so
// that one can start from what the last one found. The items of a group draw its tiles from a queue.

#include "common/vectors.cl"
#include "spatial/layout.cl"

// Here a box need only bound its triangles within rounding, so multiplies and adds may fuse.
#pragma OPENCL FP_CONTRACT ON

#define SWEEP_PARAMETERS                                                                                      \
    __global const float *points, __global const uint *point_rows, uint valid, uint size_x, uint size_y,      \
        uint size_z, uint packet_bits, uint run, float4 anchor, float4 to_x, float4 to_y, float4 to_z,        \
        float unit_length, float band, uint object, __global float *distances, __global int *slots,           \
        __global int *objects, uint first_tile, uint end_tile, uint group_tiles

#define SWEEP                                                                                                 \
    {points, point_rows, valid, size_x, size_y, size_z, packet_bits, run, anchor, to_x, to_y, to_z,           \
     unit_length, band, object, distances, slots, objects}

typedef struct {
    __global const float* points;  // in leaves; null for a grid
    __global const uint* point_rows;
    uint valid;
    uint size_x, size_y, size_z;  // points lie along z
    uint packet_bits;             // a byte for each axis: the logarithm of a packet's side
    uint run;                     // packets in a tile
    float4 anchor;                // the grid index, or point offset, that is taken from each sample's
    float4 to_x, to_y, to_z;      // from there to the mesh's frame
    float unit_length;            // of that frame
    float band;
    uint object;
    __global float* distances;
    __global int* slots;  // the nearest facet; null if not wanted
    __global int* objects;
} Sweep;

typedef struct {
    uint x, y, z;  // of its next packet
    uint end_z;
} Tile;

typedef struct {
    Vectors at;  // in the mesh's frame
    ints rows;   // -1 past the end, where a lane repeats another's sample
    ints is_valid;
} Packet;

// The queue must be 0, with a barrier since.
#define FOR_EACH_TILE(tile, queue)                                                                  \
    for (uint first_ = first_tile + get_group_id(0) * group_tiles, tile = first_ + atomic_inc(queue); \
         tile < min(end_tile, first_ + group_tiles); tile = first_ + atomic_inc(queue))

INLINE uint side_bits(const Sweep* sweep, uint axis) {
    return sweep->packet_bits >> 8 * axis & 255;
}

INLINE Tile tile_at(const Sweep* sweep, uint number) {
    const uint length = sweep->run << side_bits(sweep, 2);
    const uint across = ((sweep->size_y - 1) >> side_bits(sweep, 1)) + 1, along = (sweep->size_z - 1) / length + 1;
    const uint z = number / across % along * length;
    const Tile tile = {number / across / along << side_bits(sweep, 0), number % across << side_bits(sweep, 1), z,
                       min(z + length, sweep->size_z)};
    return tile;
}

INLINE floats affine(float4 row, Vectors point) {
    return row.w + row.x * point.x + row.y * point.y + row.z * point.z;
}

// Infinity would turn into NaN, to which even a missing box is near. This is still infinitely far when squared.
INLINE floats bounded(floats value) {
    return fabs(value) < 1e30f ? value : (floats)1e30f;
}

INLINE Packet next_packet(const Sweep* sweep, Tile* tile) {
    const int y_bits = side_bits(sweep, 1), z_bits = side_bits(sweep, 2);
    const ints x = (int)tile->x + (LANE_NUMBERS >> (y_bits + z_bits));
    const ints y = (int)tile->y + (LANE_NUMBERS >> z_bits & ((1 << y_bits) - 1));
    const ints z = (int)tile->z + (LANE_NUMBERS & ((1 << z_bits) - 1));
    const ints last_x = sweep->size_x - 1, last_y = sweep->size_y - 1, last_z = sweep->size_z - 1;
    const ints exists = (x <= last_x) & (y <= last_y) & (z <= last_z);
    Packet packet;
    Vectors given;
    if (sweep->points) {
        __global const float* first = sweep->points + leaf_offset(tile->z);
        packet.is_valid = z < (int)sweep->valid;
        given = either(packet.is_valid, vectors(load_lanes(first), load_lanes(first + 8), load_lanes(first + 16)),
                       vectors(first[0], first[8], first[16]));
        int rows[LANES];
        FOR_EACH_LANE(lane) rows[lane] = sweep->point_rows[min(tile->z + lane, sweep->size_z - 1)];
        packet.rows = load_lanes(rows);
    } else {
        packet.is_valid = exists;
        given = vectors(to_floats(LESSER(x, last_x)), to_floats(LESSER(y, last_y)), to_floats(LESSER(z, last_z)));
        packet.rows = (x * (int)sweep->size_y + y) * (int)sweep->size_z + z;
    }
    packet.rows = exists ? packet.rows : (ints)-1;
    given = minus(given, vectors(sweep->anchor.x, sweep->anchor.y, sweep->anchor.z));
    packet.at = vectors(bounded(affine(sweep->to_x, given)), bounded(affine(sweep->to_y, given)),
                        bounded(affine(sweep->to_z, given)));
    tile->z += 1 << z_bits;
    return packet;
}

// The least distance of the earlier objects, which this one has to beat.
INLINE floats distances_so_far(const Sweep* sweep, const Packet* packet) {
    if (sweep->object == 0) return sweep->band;
    int rows[LANES];
    float found[LANES];
    store_lanes(packet->rows, rows);
    FOR_EACH_LANE(lane) found[lane] = rows[lane] < 0 ? 0 : sweep->distances[rows[lane]];
    return load_lanes(found);
}

INLINE void merge_distances(const Sweep* sweep, const Packet* packet, floats so_far, floats own, ints own_slots) {
    int rows[LANES], slots[LANES];
    float distances[LANES];
    store_lanes(sweep->object == 0 ? packet->rows : own < so_far ? packet->rows : (ints)-1, rows);
    store_lanes(packet->is_valid ? own : (floats)NAN, distances);
    FOR_EACH_LANE(lane) {
        if (rows[lane] >= 0) sweep->distances[rows[lane]] = distances[lane];
    }
    if (!sweep->slots) return;
    store_lanes(packet->is_valid ? own_slots : (ints)-1, slots);
    FOR_EACH_LANE(lane) {
        if (rows[lane] < 0) continue;
        sweep->slots[rows[lane]] = slots[lane];
        sweep->objects[rows[lane]] = slots[lane] < 0 ? -1 : (int)sweep->object;
    }
}
