// Farthest-point sampling, a team for each cloud. Each point has a gap: its squared distance to the nearest
// sample, as in packet.cl, or -1 if it cannot be picked. A member only ever touches its own points' gaps.
//
// BRUTE: 1 updates every gap for every sample. 0 keeps the farthest point under each box of the tree, and
// opens only the boxes that are nearer to the sample than that point's gap.

#include "spatial/batch/forest.cl"
#include "spatial/batch/probe.cl"
#include "spatial/batch/team.cl"
#include "spatial/points.cl"

DEFINE_REDUCTION(least_int_of_8, int, LESSER)
DEFINE_REDUCTION(greatest_int_of_8, int, GREATER)

typedef struct {
    int gap, row;
} Farthest;

typedef struct {
    float3 point;
    int row;
    bool is_first;  // then no gap has been written yet
} Sample;

INLINE Farthest farther(Farthest a, Farthest b) {
    const bool is_b = (b.gap > a.gap) | ((b.gap == a.gap) & (b.row < a.row));
    const Farthest result = {is_b ? b.gap : a.gap, is_b ? b.row : a.row};
    return result;
}

INLINE Farthest farthest_of_8(int8 gaps, int8 rows) {
    const int gap = greatest_int_of_8(gaps);
    const Farthest result = {gap, least_int_of_8(gaps == gap ? rows : (int8)INT_MAX)};
    return result;
}

// Lowers a leaf's gaps, and returns them.
INLINE int8 update_leaf(__global const float* leaves, int8 rows, __global int8* gaps, uint leaf, Sample sample) {
    const int8 distances = leaf_distances(leaves + (size_t)leaf * LEAF_FLOATS, sample.point);
    const int8 before = sample.is_first ? (distances < FAR ? distances : (int8)-1) : gaps[leaf];
    const int8 after = rows == sample.row ? (int8)-1 : LESSER(distances, before);
    gaps[leaf] = after;
    return after;
}

#if BRUTE

INLINE Farthest update_all(Cloud cloud, __global const float* leaves, __global int8* gaps, Sample sample) {
    int8 widest = -1, widest_rows = -1;
    int8 rows = LEAF_PLACES + (int)(cloud.first_row + MEMBER * LEAF_POINTS);
    for (uint leaf = MEMBER; leaf * LEAF_POINTS < cloud.count; leaf += TEAM) {
        const int8 after = update_leaf(leaves, rows, gaps, leaf, sample);
        widest_rows = after > widest ? rows : widest_rows;
        widest = GREATER(after, widest);
        rows += (int)(TEAM * LEAF_POINTS);
    }
    return farthest_of_8(widest, widest_rows);
}

#else

typedef struct {
    __global const float *leaves, *nodes;
    __global const int8* rows;
    __global const uint* level_starts;
    __global int8* gaps;
    __global int8* summaries;  // for each node, its children's widest gaps and then their rows
} Tree;

INLINE Farthest update_bucket(const Tree* tree, uint bucket, Sample sample) {
    int8 after[8], widest = -1, rows = INT_MAX;
    UNROLL for (uint i = 0; i < 8; ++i) {
        after[i] = update_leaf(tree->leaves, tree->rows[8 * bucket + i], tree->gaps, 8 * bucket + i, sample);
        widest = GREATER(after[i], widest);
    }
    const int gap = greatest_int_of_8(widest);
    UNROLL for (uint i = 0; i < 8; ++i) rows = after[i] == gap ? min(rows, tree->rows[8 * bucket + i]) : rows;
    const Farthest result = {gap, least_int_of_8(rows)};
    return result;
}

// A bit for each child that the sample changes. The one that holds it changes even if all its gaps are 0.
INLINE uint changed_children(const Tree* tree, size_t node, Sample sample) {
    const int8 distances = box_distances(tree->nodes + node * NODE_FLOATS, sample.point);
    if (sample.is_first) {
        tree->summaries[2 * node] = tree->summaries[2 * node + 1] = -1;
        return mask_bits(distances < FAR);
    }
    return mask_bits((distances < tree->summaries[2 * node]) | (tree->summaries[2 * node + 1] == sample.row));
}

// Goes depth first through what lies under a node of level `top`.
INLINE Farthest update_subtree(const Tree* tree, uint top, uint node, Sample sample) {
    uint level = top;
    ulong waiting = 0;  // the children left on each level above, a byte each
    size_t stored = tree->level_starts[level - 1] + node;
    uint children = changed_children(tree, stored, sample);
    for (;;) {
        Farthest farthest;
        uint child;
        if (children && level > 2) {
            node = 8 * node + take_bit(&children);
            waiting = waiting << 8 | children;
            stored = tree->level_starts[--level - 1] + node;
            children = changed_children(tree, stored, sample);
            continue;
        }
        if (children) {
            child = take_bit(&children);
            farthest = update_bucket(tree, 8 * node + child, sample);
        } else {
            farthest = farthest_of_8(tree->summaries[2 * stored], tree->summaries[2 * stored + 1]);
            if (level == top) return farthest;
            child = node % 8, node /= 8;
            children = waiting & 255, waiting >>= 8;
            stored = tree->level_starts[level++] + node;
        }
        // Whole vectors are stored: a CPU stalls on loading one just after a part of it was written.
        __global int8* summary = tree->summaries + 2 * stored;
        summary[0] = LEAF_PLACES == (int)child ? (int8)farthest.gap : summary[0];
        summary[1] = LEAF_PLACES == (int)child ? (int8)farthest.row : summary[1];
    }
}

// The members share out the nodes of the highest level that has one for each.
INLINE Farthest update_tree(Cloud cloud, const Tree* tree, Sample sample) {
    uint top = level_count(cloud);
    while (top > 2 && level_width(cloud, top) < TEAM) --top;
    Farthest farthest = {-1, -1};
    for (uint node = MEMBER; node < level_width(cloud, top); node += TEAM) {
        farthest = farther(farthest, update_subtree(tree, top, node, sample));
    }
    return farthest;
}

#endif

#define SQUADS 16

// Every member gets the farthest of all, in two rounds.
INLINE Farthest team_farthest(Farthest own, __local Farthest* members, __local Farthest* squads) {
    if (MAX_TEAM == 1) return own;
    members[MEMBER] = own;
    meet();
    if (MEMBER < SQUADS) {
        for (uint member = MEMBER + SQUADS; member < TEAM; member += SQUADS) own = farther(own, members[member]);
        squads[MEMBER] = own;
    }
    meet();
    for (uint squad = 0; squad < min(TEAM, (uint)SQUADS); ++squad) own = farther(own, squads[squad]);
    return own;
}

// The first valid row from `start` on, going round at the end; or -1.
INLINE int first_valid_row(__global const float* points, Cloud cloud, uint start) {
    if (start >= cloud.count) start = 0;
    for (uint tried = 0; tried < cloud.count; ++tried) {
        const uint row = cloud.first_row + (start + tried) % cloud.count;
        if (is_valid(load_point(points, row))) return row;
    }
    return -1;
}

// Applies the samples [begin, end) of each cloud's `count`, and picks the one after each.
__kernel void farthest_points(FOREST_PARAMETERS(forest, const), __global const float* points, uint start, uint count,
                              uint begin, uint end, __global int8* gaps, __global int8* summaries, __global int* picks) {
    __local Farthest members[MAX_TEAM], squads[SQUADS];
    const Cloud cloud = CLOUD(forest, get_group_id(0));
    picks += (size_t)cloud.number * count;
    gaps += cloud.first_slot / LEAF_POINTS;
    int row = begin == 0 ? first_valid_row(points, cloud, start) : picks[begin];
    if (begin == 0 && MEMBER == 0) picks[0] = row;
    uint turn = begin;
    do {
        Farthest farthest = {-1, -1};
        if (row >= 0) {
            const Sample sample = {load_point(points, row), row, turn == 0};
#if BRUTE
            farthest = update_all(cloud, LEAVES(forest, cloud), gaps, sample);
#else
            const Tree tree = {LEAVES(forest, cloud), NODES(forest, cloud), (__global const int8*)ROWS(forest, cloud),
                               LEVEL_STARTS(forest, cloud), gaps, summaries + 2 * FIRST_NODE(cloud)};
            farthest = update_tree(cloud, &tree, sample);
#endif
        }
        farthest = team_farthest(farthest, members, squads);
        row = farthest.gap < 0 ? -1 : farthest.row;
        if (MEMBER == 0 && turn + 1 < count) picks[turn + 1] = row;
    } while (++turn < end);
}
