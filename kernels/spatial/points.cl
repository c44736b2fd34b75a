// Points as rows of x, y, z.

#include "common/lanes.cl"

// Within this, no squared distance overflows.
#define MAX_COORDINATE 1e18f

INLINE float3 load_point(__global const float* points, uint row) {
    __global const float* point = points + 3 * (size_t)row;
    return (float3)(point[0], point[1], point[2]);
}

INLINE bool is_valid(float3 point) {
    return (fabs(point.x) <= MAX_COORDINATE) & (fabs(point.y) <= MAX_COORDINATE) &
           (fabs(point.z) <= MAX_COORDINATE);
}
