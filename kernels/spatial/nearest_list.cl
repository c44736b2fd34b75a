// Each lane's nearest candidates so far, in ascending order. Candidates join a batch at a time through
// sorting networks, which need no branch and less than half the comparisons of inserting them one by one.
//
// CAPACITY: slots in the list.  BATCH: a power of two from 8 up.  WITH_POSITIONS: 0 keeps distances alone.
// BY_ROWS, if defined: the list holds rows in place of positions, and the lower row wins a tie.

#include "spatial/packet.cl"

// Short lists live in registers, which needs constant subscripts.
#if CAPACITY <= 40
#define NETWORK_LOOP UNROLL for
#else
#define NETWORK_LOOP _Pragma("unroll 1") for
#endif

#define LOG2(n) ((n) > 512 ? 10 : (n) > 256 ? 9 : (n) > 128 ? 8 : (n) > 64 ? 7 : (n) > 32 ? 6 : (n) > 16 ? 5 : (n) > 8 ? 4 : (n) > 4 ? 3 : (n) > 2 ? 2 : (n) > 1)

typedef struct {
    ints distance;
#if WITH_POSITIONS
    ints position;
#endif
} Candidate;

INLINE Candidate candidate(ints distance, int position) {
    Candidate result;
    result.distance = distance;
#if WITH_POSITIONS
    result.position = position;
#endif
    return result;
}

// On a tie between positions, `low` keeps what it has.
INLINE void order_two(Candidate* low, Candidate* high) {
    const Candidate a = *low, b = *high;
    low->distance = LESSER(b.distance, a.distance);
    high->distance = GREATER(b.distance, a.distance);
#ifdef BY_ROWS
    const ints swap = b.distance + (b.position < a.position ? (ints)-1 : (ints)0) < a.distance;
    low->position = swap ? b.position : a.position;
    high->position = swap ? a.position : b.position;
#elif WITH_POSITIONS
    const ints change = low->distance == a.distance ? (ints)0 : a.position ^ b.position;
    low->position = a.position ^ change;
    high->position = b.position ^ change;
#endif
}

// The lower position of the n-th pair that is `stride` apart.
#define PAIR_START(n, stride) (2 * (n) - ((n) & ((stride) - 1)))

// Batcher's odd-even merge sort.
INLINE void sort_batch(Candidate* batch) {
    NETWORK_LOOP(int merge = 0; merge < LOG2(BATCH); ++merge) {
        NETWORK_LOOP(int step = LOG2(BATCH) - 1; step >= 0; --step) {
            if (step > merge) continue;
            const int stride = 1 << step;
            NETWORK_LOOP(int pair = 0; pair < BATCH / 2; ++pair) {
                const int low = PAIR_START(pair, stride) + (step < merge ? stride : 0);
                if ((low ^ (low + stride)) < 2 << merge) order_two(&batch[low], &batch[low + stride]);
            }
        }
    }
}

// The lesser of the list and the reversed batch, slot by slot, are the best of both, and they rise and then
// fall. A bitonic merge sorts that, with imagined slots in front to make a power of two.
INLINE void merge_batch(Candidate* list, Candidate* batch) {
    sort_batch(batch);
    NETWORK_LOOP(int i = 0; i < LESSER(BATCH, CAPACITY); ++i) order_two(&list[CAPACITY - 1 - i], &batch[i]);
    NETWORK_LOOP(int step = LOG2(CAPACITY) - 1; step >= 0; --step) {
        NETWORK_LOOP(int pair = 0; pair < (1 << LOG2(CAPACITY)) / 2; ++pair) {
            const int low = PAIR_START(pair, 1 << step) - ((1 << LOG2(CAPACITY)) - CAPACITY);
            if (low >= 0) order_two(&list[low], &list[low + (1 << step)]);
        }
    }
}

// The k answers are the last k slots. Those before them hold a value that nothing displaces.
INLINE void start_list(Candidate* list, uint k, ints bound) {
    NETWORK_LOOP(uint i = 0; i < CAPACITY; ++i) list[i] = candidate(i + k < CAPACITY ? (ints)-1 : bound, -1);
}

INLINE ints list_bound(const Candidate* list) {
#ifdef BY_ROWS
    return LESSER(list[CAPACITY - 1].distance + 1, (ints)FAR);
#else
    return list[CAPACITY - 1].distance;
#endif
}

// Leaves on each side of a self-query's own that are taken unasked, to give the walk tight bounds.
#define SEED_REACH (1 + CAPACITY / 10)

// A long list is dear to merge into, so candidates that some lane wants wait until they fill a batch.
#define WAITING_SLOTS (BATCH + LEAF_POINTS)

#ifdef BY_ROWS
typedef __global const int* Leaf;  // its rows
#define POSITION_IN(leaf, i) (leaf)[i]
#else
typedef uint Leaf;  // its number
#define POSITION_IN(leaf, i) ((leaf) * LEAF_POINTS + (i))
#endif

// Offers a leaf's points. `is_last` merges whatever waits.
INLINE void offer_leaf(Candidate* list, Candidate* waiting, uint* waiting_count, const ints* distances, Leaf leaf,
                       bool is_last) {
    Candidate batch[BATCH];
#if BATCH == LEAF_POINTS
    ints nearest = FAR;
    UNROLL for (uint i = 0; i < LEAF_POINTS; ++i) {
        batch[i] = candidate(distances[i], POSITION_IN(leaf, i));
        nearest = LESSER(nearest, distances[i]);
    }
    // A leaf that the walk chose is merged unasked: that costs less than a mispredicted branch.
    if (BRUTE && !any_lane(nearest < list_bound(list))) return;
#else
    uint count = *waiting_count;
    UNROLL for (uint i = 0; i < LEAF_POINTS; ++i) {
        waiting[count] = candidate(distances[i], POSITION_IN(leaf, i));
        count += any_lane(distances[i] < list_bound(list));
    }
    *waiting_count = count;
    if (count < (is_last ? 1 : BATCH)) return;
    for (; count < BATCH; ++count) waiting[count] = candidate(FAR, -1);
    *waiting_count = count - BATCH;
    NETWORK_LOOP(uint i = 0; i < BATCH; ++i) batch[i] = waiting[count - BATCH + i];
#endif
    merge_batch(list, batch);
}
