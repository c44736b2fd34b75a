// Rows of a batch, before they are sorted.

#include "common/lanes.cl"

// `offsets` may be null if there is one cloud.
INLINE uint cloud_of_row(__global const uint* offsets, uint clouds, uint row) {
    uint cloud = 0;
    for (uint end = clouds; end - cloud > 1;) {
        const uint middle = cloud + (end - cloud) / 2;
        const bool is_reached = offsets[middle] <= row;
        cloud = is_reached ? middle : cloud;
        end = is_reached ? end : middle;
    }
    return cloud;
}

INLINE long coordinate_sum(int4 site) {
    return (long)site.x + site.y + site.z + site.w;
}
