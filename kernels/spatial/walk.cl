// Finds the leaves that a packet may need. Control flow is the same for all lanes: a node's 8 children are
// first tested at once against the packet's box, and the few that pass are tested for each lane.

#include "spatial/packet.cl"

// Up to 7 waiting children on each of 9 levels, and one more.
#define WALK_STACK 64

typedef struct {
    __global const float* nodes;
    __global const uint* level_starts;
    // Waiting nodes, the nearest on top: x is the distance, y the node's number times 16 plus its level.
    int2* stack;
    uint depth;
    // The level-1 node whose leaves are being handed out, and those that are left.
    __global const float* boxes;
    uint first_leaf;
    uint leaves_left;
    // Leaves that the caller has seen already.
    int seen_begin, seen_end;
    // A walk may start at a leaf and climb: when the stack is empty, this node's siblings come next.
    uint home, home_level, levels;
    // With `count_enclosed`: how many points lay in nodes that were wholly within each lane's bound.
    ints enclosed;
} Walk;

INLINE Walk start_walk(__global const float* nodes, __global const uint* level_starts, uint levels, int2* stack) {
    const Walk walk = {nodes, level_starts, stack, levels > 0, nodes, 0, 0, 0, 0, 0, levels, levels, (ints)0};
    stack[0] = (int2)(0, levels);
    return walk;
}

// Starts from a leaf instead of the root. The caller sees to the leaves within `reach` of it.
INLINE void start_at_leaf(Walk* walk, int leaf, int reach, int leaf_count) {
    walk->depth = 0;
    walk->home = min(leaf, leaf_count - 1);
    walk->home_level = 0;
    walk->seen_begin = max((int)walk->home - reach, 0);
    walk->seen_end = min((int)walk->home + reach + 1, leaf_count);
}

INLINE floats nearest_in(floats value, float low, float high) {
    const floats above = GREATER(value, (floats)low);
    return LESSER(above, (floats)high);
}

INLINE floats farthest_in(floats value, float low, float high) {
    return value - low > high - value ? (floats)low : (floats)high;
}

#define BOX_DISTANCE(corner_in, packet, box)                                                        \
    distance_to(packet, corner_in((packet)->x, (box)[0], (box)[24]), corner_in((packet)->y, (box)[8], (box)[32]), \
                corner_in((packet)->z, (box)[16], (box)[40]))

INLINE float8 gaps(__global const float* lows, float packet_low, float packet_high) {
    const float8 before = vload8(0, lows) - packet_high, after = packet_low - vload8(3, lows);
    const float8 gap = GREATER(before, after);
    return GREATER(gap, (float8)0.0f);
}

// A mask of the children whose boxes come within `reach` of the packet's box.
INLINE int8 children_in_reach(__global const float* boxes, const Packet* packet, int reach) {
    const float8 x = gaps(boxes, packet->low.x, packet->high.x);
    const float8 y = gaps(boxes + 8, packet->low.y, packet->high.y);
    const float8 z = gaps(boxes + 16, packet->low.z, packet->high.z);
    return as_int8(SQUARED_LENGTH(x, y, z)) < reach;
}

INLINE uint take_bit(uint* bits) {
    const uint bit = 31 - clz(*bits);
    *bits ^= 1u << bit;
    return bit;
}

// The next leaf whose box is within some lane's bound, or -1. Bounds may fall between calls.
// With `count_enclosed`, a node that no lane's sphere cuts is counted instead of opened.
INLINE int next_leaf(Walk* walk, const Packet* packet, ints bound, bool count_enclosed, uint valid_points) {
    for (;;) {
        while (walk->leaves_left) {
            const uint child = take_bit(&walk->leaves_left);
            if (any_lane(BOX_DISTANCE(nearest_in, packet, walk->boxes + child) < bound)) return walk->first_leaf + child;
        }
        const int reach = greatest_int(bound);
        uint level, node, visited = 0;
        if (walk->depth > 0) {
            const int2 top = walk->stack[--walk->depth];
            if (top.x >= reach) continue;
            level = top.y & 15, node = top.y >> 4;
        } else {
            if (walk->home_level == walk->levels) return -1;
            visited = 1u << walk->home % 8;
            level = ++walk->home_level, node = walk->home /= 8;
        }
        __global const float* boxes = walk->nodes + (size_t)(walk->level_starts[level - 1] + node) * NODE_FLOATS;
        const int8 in_reach = children_in_reach(boxes, packet, reach);
        if (level == 1) {
            const int8 leaves = (int8)(0, 1, 2, 3, 4, 5, 6, 7) + (int)(8 * node);
            walk->leaves_left = mask_bits(in_reach & ((leaves < walk->seen_begin) | (leaves >= walk->seen_end)));
            walk->boxes = boxes;
            walk->first_leaf = 8 * node;
            continue;
        }
        const uint siblings = walk->depth;
        for (uint left = mask_bits(in_reach) & ~visited; left;) {
            const uint child = take_bit(&left);
            const ints distance = BOX_DISTANCE(nearest_in, packet, boxes + child);
            const ints wanted = distance < bound;
            if (!any_lane(wanted)) continue;
            if (count_enclosed && !any_lane(wanted & (BOX_DISTANCE(farthest_in, packet, boxes + child) >= bound))) {
                const uint span = 1u << 3 * level;
                walk->enclosed += wanted ? (ints)min(span, valid_points - (8 * node + child) * span) : (ints)0;
                continue;
            }
            const int nearest = least_int(wanted ? distance : (ints)FAR);
            uint slot = walk->depth++;
            for (; slot > siblings && walk->stack[slot - 1].x < nearest; --slot) walk->stack[slot] = walk->stack[slot - 1];
            walk->stack[slot] = (int2)(nearest, (8 * node + child) * 16 + level - 1);
        }
    }
}
