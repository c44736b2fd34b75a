// The edges from centres to their neighbours. A first layer is linear, so its value on an edge is the sum of
// a term of the neighbour and a term of the centre, and both are computed once for each point.

#include "common/strips.cl"

// A centre's edges lead to its listed neighbours, and with `with_self` also to itself. The list may end in
// -1, or in repeats of its first entry: neither changes a maximum.
#define GRAPH __global const int *neighbors, uint listed, uint with_self

#define EDGE_COUNT(centre) edge_count(neighbors + (size_t)(centre) * listed, listed, with_self)
#define EDGE_END(centre, edge) \
    ((edge) < with_self ? (int)(centre) : GREATER(neighbors[(size_t)(centre) * listed + (edge) - with_self], 0))

INLINE uint edge_count(__global const int* list, uint listed, uint with_self) {
    uint count = 0;
    while (count < listed && list[count] >= 0 && (count == 0 || list[count] != list[0])) ++count;
    return GREATER(count + with_self, 1);
}
