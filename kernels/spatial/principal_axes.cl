// The principal axes of a few points in each lane.
//
// A covariance in float32 loses whatever is 3,000 times thinner than the set is long. So it gives only the axis
// whose spread differs most from the others, which is always well conditioned. The points are then measured
// again across that axis, where the small terms stand alone, and one rotation settles the other two.

#include "common/vectors.cl"

typedef struct {
    Vectors axes[3];
    floats spreads[3];  // the sum of squares along each axis
} Frame;

// The adjugate's rows, for a symmetric matrix with this diagonal and `mixed` = (yz, zx, xy).
INLINE void adjugate(Vectors* rows, Vectors diagonal, Vectors mixed) {
    const floats yz = mixed.y * mixed.z - diagonal.x * mixed.x;
    const floats zx = mixed.z * mixed.x - diagonal.y * mixed.y;
    const floats xy = mixed.x * mixed.y - diagonal.z * mixed.z;
    rows[0] = vectors(diagonal.y * diagonal.z - mixed.x * mixed.x, xy, zx);
    rows[1] = vectors(xy, diagonal.z * diagonal.x - mixed.y * mixed.y, yz);
    rows[2] = vectors(zx, yz, diagonal.x * diagonal.y - mixed.z * mixed.z);
}

INLINE Vectors most_distinct_axis(const Vectors* points, uint count) {
    Vectors squares = vectors(0.0f, 0.0f, 0.0f), mixed = squares;
    for (uint i = 0; i < count; ++i) {
        const Vectors p = points[i];
        squares = plus(squares, vectors(p.x * p.x, p.y * p.y, p.z * p.z));
        mixed = plus(mixed, vectors(p.y * p.z, p.z * p.x, p.x * p.y));
    }
    // Shifted and scaled, the covariance has the eigenvalues t with t^3 - 3t = determinant, which is within +-2.
    const Vectors steps = minus(squares, vectors(squares.y, squares.z, squares.x));
    Vectors diagonal = times(minus(steps, vectors(steps.z, steps.x, steps.y)), 1.0f / 3.0f);
    const floats scale = rsqrt((inner(diagonal, diagonal) + 2.0f * inner(mixed, mixed)) * (1.0f / 6.0f) + 0x1p-100f);
    diagonal = times(diagonal, scale), mixed = times(mixed, scale);
    Vectors rows[3];
    adjugate(rows, diagonal, mixed);
    const floats determinant = inner(rows[0], vectors(diagonal.x, mixed.z, mixed.y));

    // The root farthest from zero is sqrt(3) to 2 in size. From the chord, two of Newton's steps reach it.
    floats root = 1.732f + 0.134f * fabs(determinant);
    UNROLL for (uint step = 0; step < 2; ++step) {
        root = (2.0f * root * root * root + fabs(determinant)) / (3.0f * root * root - 3.0f);
    }
    root = determinant < 0.0f ? -root : root;

    // Every row is now a multiple of its eigenvector, and the longest is the most accurate.
    adjugate(rows, minus(diagonal, vectors(root, root, root)), mixed);
    const ints x_leads = (rows[0].x > rows[1].y) & (rows[0].x > rows[2].z);
    return unit(either(x_leads, rows[0], either(rows[1].y > rows[2].z, rows[1], rows[2])));
}

INLINE void order_axes(Frame* frame, uint low, uint high) {
    const floats s = frame->spreads[low], t = frame->spreads[high];
    const Vectors a = frame->axes[low], b = frame->axes[high];
    frame->spreads[low] = t < s ? t : s, frame->axes[low] = either(t < s, b, a);
    frame->spreads[high] = t < s ? s : t, frame->axes[high] = either(t < s, a, b);
}

// The points are centred, and about 1 in size. The axes come in ascending order of spread.
INLINE Frame principal_axes(const Vectors* points, uint count) {
    const Vectors w = most_distinct_axis(points, count);
    const Vectors u = unit(either(fabs(w.x) < fabs(w.z), vectors(0.0f, w.z, -w.y), vectors(w.y, -w.x, 0.0f)));
    const Vectors v = crossed(w, u);
    floats uu = 0.0f, uv = 0.0f, vv = 0.0f, ww = 0.0f;
    for (uint i = 0; i < count; ++i) {
        const floats a = inner(points[i], u), b = inner(points[i], v), c = inner(points[i], w);
        uu += a * a, uv += a * b, vv += b * b, ww += c * c;
    }
    // Jacobi's rotation.
    const floats gap = 0.5f * (vv - uu), root = sqrt(gap * gap + uv * uv + FLT_MIN);
    const floats tangent = uv / (gap < 0.0f ? gap - root : gap + root), cosine = rsqrt(1.0f + tangent * tangent);
    Frame frame;
    frame.axes[0] = times(minus(u, times(v, tangent)), cosine), frame.spreads[0] = uu - tangent * uv;
    frame.axes[1] = times(plus(v, times(u, tangent)), cosine), frame.spreads[1] = vv + tangent * uv;
    frame.axes[2] = w, frame.spreads[2] = ww;
    order_axes(&frame, 0, 1);
    order_axes(&frame, 1, 2);
    order_axes(&frame, 0, 1);
    return frame;
}
