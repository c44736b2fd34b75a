#include <pointcl/point_view.hpp>

#include <cmath>

#include "core/fail.hpp"

namespace pointcl {

PointView PointView::scaled(const Vector3& factors) const {
    PointView result = *this;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (!(factors[axis] > 0) || std::isinf(factors[axis])) {
            fail(ErrorCode::invalid_argument, "PointView: a scale must be positive and finite, not {}",
                 factors[axis]);
        }
        result.scale_[axis] *= factors[axis];
    }
    return result;
}

std::size_t PointView::whole_points(std::size_t values) {
    if (values % 3 != 0) {
        fail(ErrorCode::invalid_argument, "PointView: {} values are not a whole number of x, y, z triples",
             values);
    }
    return values / 3;
}

}  // namespace pointcl
