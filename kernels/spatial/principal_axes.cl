// The principal axes of a few points in each lane, by Jacobi's rotations.
//
// A covariance in float32 loses whatever is 3,000 times thinner than the set is long. So the points are
// turned onto the axes of a first solution, where each small term stands alone, and solved again.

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

INLINE Vectors minus(Vectors a, Vectors b) {
    return vectors(a.x - b.x, a.y - b.y, a.z - b.z);
}

INLINE Vectors either(ints mask, Vectors a, Vectors b) {
    return vectors(mask ? a.x : b.x, mask ? a.y : b.y, mask ? a.z : b.z);
}

typedef struct {
    Vectors axes[3];
    floats spreads[3];    // the sum of squares along each axis
    floats couplings[3];  // the sum of products along the other two
} Frame;

INLINE void measure_spreads(Frame* frame, const Vectors* points, uint count) {
    UNROLL for (uint i = 0; i < 3; ++i) frame->spreads[i] = frame->couplings[i] = 0.0f;
    for (uint point = 0; point < count; ++point) {
        floats along[3];
        UNROLL for (uint i = 0; i < 3; ++i) along[i] = inner(points[point], frame->axes[i]);
        UNROLL for (uint i = 0; i < 3; ++i) {
            frame->spreads[i] += along[i] * along[i];
            frame->couplings[i] += along[(i + 1) % 3] * along[(i + 2) % 3];
        }
    }
}

// Turns the frame about one axis until the other two are uncoupled.
INLINE void turn_about(Frame* frame, uint fixed) {
    const uint p = (fixed + 1) % 3, q = (fixed + 2) % 3;
    // Squares of what is negligible would be subnormal, which is slow on a CPU.
    const floats coupling = fabs(frame->couplings[fixed]) > 0x1p-56f ? frame->couplings[fixed] : (floats)0.0f;
    const floats gap = 0.5f * (frame->spreads[q] - frame->spreads[p]);
    const floats root = sqrt(gap * gap + coupling * coupling + FLT_MIN);
    const floats tangent = coupling / (gap < 0.0f ? gap - root : gap + root);
    const floats cosine = rsqrt(1.0f + tangent * tangent), sine = tangent * cosine;
    frame->spreads[p] -= tangent * coupling;
    frame->spreads[q] += tangent * coupling;
    const floats with_p = frame->couplings[q], with_q = frame->couplings[p];
    frame->couplings[fixed] = 0.0f;
    frame->couplings[q] = cosine * with_p - sine * with_q;
    frame->couplings[p] = cosine * with_q + sine * with_p;
    const Vectors a = frame->axes[p], b = frame->axes[q];
    frame->axes[p] = minus(times(a, cosine), times(b, sine));
    frame->axes[q] = minus(times(b, cosine), times(a, -sine));
}

INLINE void order_axes(Frame* frame, uint low, uint high) {
    const floats s = frame->spreads[low], t = frame->spreads[high];
    const Vectors a = frame->axes[low], b = frame->axes[high];
    frame->spreads[low] = t < s ? t : s, frame->axes[low] = either(t < s, b, a);
    frame->spreads[high] = t < s ? s : t, frame->axes[high] = either(t < s, a, b);
}

// The points are centred, and about 1 in size. The axes come in ascending order of spread.
INLINE Frame principal_axes(const Vectors* points, uint count) {
    Frame frame;
    UNROLL for (uint i = 0; i < 3; ++i) frame.axes[i] = vectors((float)(i == 0), (float)(i == 1), (float)(i == 2));
    for (uint sweep = 0; sweep < 4; ++sweep) {
        if (sweep % 3 == 0) measure_spreads(&frame, points, count);
        UNROLL for (uint i = 0; i < 3; ++i) turn_about(&frame, 2 - i);
    }
    order_axes(&frame, 0, 1);
    order_axes(&frame, 1, 2);
    order_axes(&frame, 0, 1);
    return frame;
}
