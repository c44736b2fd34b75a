// A vector of x, y and z in each lane.

#include "common/lanes.cl"

typedef struct {
    floats x, y, z;
} Vectors;

INLINE Vectors vectors(floats x, floats y, floats z) {
    const Vectors result = {x, y, z};
    return result;
}

INLINE floats inner(Vectors a, Vectors b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

INLINE Vectors times(Vectors a, floats factor) {
    return vectors(a.x * factor, a.y * factor, a.z * factor);
}

INLINE Vectors plus(Vectors a, Vectors b) {
    return vectors(a.x + b.x, a.y + b.y, a.z + b.z);
}

INLINE Vectors minus(Vectors a, Vectors b) {
    return vectors(a.x - b.x, a.y - b.y, a.z - b.z);
}

INLINE Vectors either(ints mask, Vectors a, Vectors b) {
    return vectors(mask ? a.x : b.x, mask ? a.y : b.y, mask ? a.z : b.z);
}

INLINE Vectors unit(Vectors a) {
    return times(a, rsqrt(inner(a, a)));
}

INLINE Vectors crossed(Vectors a, Vectors b) {
    return vectors(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}
