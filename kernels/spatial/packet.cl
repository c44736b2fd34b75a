// A packet is the LANES neighbouring queries that one work-item serves.
//
// Squared distances are compared by their bits as ints: that is the same order for non-negative floats,
// and integer min and max are the cheapest. A "bound" is the least such value that is too far.

#include "spatial/layout.cl"

#define FAR 0x7f800000  // infinity

// What every search kernel takes first. It serves the queries at positions [begin, end). Unless `reach` is
// null, a search for the k nearest leaves each query's k-th distance there.
#define SEARCH_PARAMETERS                                                                              \
    __global const float* leaves, __global const float* nodes, __global const uint* level_starts,      \
        uint levels, uint valid_points, __global const uint* point_rows, __global const float* query_leaves, \
        __global const uint* query_rows, uint valid_queries, uint is_self, uint begin, uint end,        \
        __global float* reach

typedef struct {
    uint first;     // the position of lane 0
    ints is_valid;  // mask
    floats x, y, z;
    float3 low, high;
} Packet;

// A lane without a valid query repeats the last valid one, which keeps the packet's box tight.
INLINE Packet load_packet(__global const float* query_leaves, uint valid_queries, uint first) {
    Packet packet;
    packet.first = first;
    packet.is_valid = LANE_NUMBERS < (int)(valid_queries - min(first, valid_queries));
    const uint last = max(valid_queries, 1u) - 1;
    __global const float* x = query_leaves + leaf_offset(min(first, last / LANES * LANES));
    const float3 spare = valid_queries > 0 ? point_at(query_leaves, last) : (float3)0.0f;
    packet.x = packet.is_valid ? load_lanes(x) : (floats)spare.x;
    packet.y = packet.is_valid ? load_lanes(x + 8) : (floats)spare.y;
    packet.z = packet.is_valid ? load_lanes(x + 16) : (floats)spare.z;
    packet.low = (float3)(least_float(packet.x), least_float(packet.y), least_float(packet.z));
    packet.high = (float3)(greatest_float(packet.x), greatest_float(packet.y), greatest_float(packet.z));
    return packet;
}

// The one formula for points and boxes. It never falls as an offset grows, so pruning is exact.
#define SQUARED_LENGTH(x, y, z) ((x) * (x) + (y) * (y) + (z) * (z))

INLINE ints distance_to(const Packet* packet, floats x, floats y, floats z) {
    const floats dx = packet->x - x, dy = packet->y - y, dz = packet->z - z;
    return as_ints(SQUARED_LENGTH(dx, dy, dz));
}

// A macro, since the leaf may be in global or in local memory.
#define MEASURE_LEAF(distances, packet, leaf) \
    UNROLL for (uint i = 0; i < LEAF_POINTS; ++i) distances[i] = distance_to(packet, (leaf)[i], (leaf)[i + 8], (leaf)[i + 16])

// Hides each query from itself.
INLINE void hide_self(ints* distances, const Packet* packet, uint leaf) {
    if (leaf != packet->first / LEAF_POINTS) return;
    // Whole positions are compared: a remainder compiles to a switch on 3 bits, which Oclgrind misreads.
    const ints own = LANE_NUMBERS + (int)packet->first;
    UNROLL for (uint i = 0; i < LEAF_POINTS; ++i) distances[i] = own == (int)(leaf * LEAF_POINTS + i) ? (ints)FAR : distances[i];
}

// The bound of an inclusive radius. It is widened by the rounding of the coordinates, so that points of a
// lattice that lie exactly on the sphere all count. Invalid lanes get a bound that nothing passes.
INLINE ints radius_bound(const Packet* packet, float radius) {
    const floats magnitude = fabs(packet->x) + fabs(packet->y) + fabs(packet->z);
    const floats widened = radius + (radius > 0.0f ? 0x1p-23f * magnitude + 0x1p-21f * radius : (floats)0.0f);
    const ints bound = as_ints(widened * widened) + 1;
    return packet->is_valid ? LESSER(bound, (ints)FAR) : (ints)0;
}
