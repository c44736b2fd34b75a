#include <pointcl/pose.hpp>

#include "core/fail.hpp"
#include "core/vectors.hpp"

namespace pointcl {

using namespace vectors;

Pose Pose::from_quaternion(const std::array<double, 4>& quaternion, const Vector3& translation) {
    const auto [x, y, z, w] = quaternion;
    const double norm = w * w + x * x + y * y + z * z;
    if (!std::isnormal(norm))
        fail(ErrorCode::invalid_argument, "the quaternion {} {} {} {} is no rotation", x, y, z, w);
    const double s = 2 / norm;
    return {{{{1 - s * (y * y + z * z), s * (x * y - w * z), s * (x * z + w * y)},
              {s * (x * y + w * z), 1 - s * (x * x + z * z), s * (y * z - w * x)},
              {s * (x * z - w * y), s * (y * z + w * x), 1 - s * (x * x + y * y)}}},
            translation};
}

Pose Pose::inverse() const noexcept {
    Pose back;
    for (std::size_t i = 0; i < 3; ++i) back.rotation[i] = {rotation[0][i], rotation[1][i], rotation[2][i]};
    back.translation = Vector3{} - back.apply(translation);
    return back;
}

Pose Pose::operator*(const Pose& first) const noexcept {
    Pose both{.translation = apply(first.translation)};
    for (std::size_t i = 0; i < 3; ++i) {
        const Vector3& row = rotation[i];
        both.rotation[i] =
            row[0] * first.rotation[0] + row[1] * first.rotation[1] + row[2] * first.rotation[2];
    }
    return both;
}

}  // namespace pointcl
