#include "io/pose/rigid.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/vectors.hpp"

namespace pointcl::io {
namespace {

using namespace vectors;

/// The worth of the last decimal that the values use. Two are taken for granted, and more than four are not
/// trusted, since a product of many float32 matrices drifts.
double last_decimal(std::span<const double> values) {
    for (const double step : {1e-2, 1e-3}) {
        const auto is_multiple = [&](double value) { return std::abs(std::remainder(value, step)) < 1e-12; };
        if (std::ranges::all_of(values, is_multiple)) return step;
    }
    return 1e-4;
}

void warn_of_rounding(double error, const PoseFileOptions& options) {
    const double lever = length(options.anchor);
    if (error * lever <= 0.01) return;
    options.warn(
        fmt::format("the rotation is rounded, which can misplace points {:.0f} from zero by {:.2f} or "
                    "more; save it with 12 decimals",
                    lever, error * lever));
}

}  // namespace

Pose rigid_from_matrix(const Pose& written, const PoseFileOptions& options) {
    const auto& [a, b, c] = written.rotation;
    const double allowed = 0.9 * last_decimal({{a[0], a[1], a[2], b[0], b[1], b[2], c[0], c[1], c[2]}});
    const double stretch =
        std::max({std::abs(length(a) - 1), std::abs(length(b) - 1), std::abs(length(c) - 1)});
    const double skew = std::max({std::abs(dot(a, b)), std::abs(dot(b, c)), std::abs(dot(c, a))}) / 2;
    if (skew > allowed * std::max(1.0, dot(a, a)))
        fail(ErrorCode::invalid_data, "the matrix shears: the rows of its rotation are not at right angles");
    if (stretch > allowed) {
        fail(ErrorCode::invalid_data,
             "the matrix scales: the rows of its rotation have the lengths {:.6g}, {:.6g} and {:.6g}, not 1",
             length(a), length(b), length(c));
    }
    if (dot(a, cross(b, c)) < 0)
        fail(ErrorCode::invalid_data, "the matrix mirrors: one axis is reversed, or two are swapped");
    warn_of_rounding(std::max(stretch, skew), options);

    // The mean of a matrix and its inverse transpose has twice the digits of the nearest rotation.
    Pose pose = written;
    for (int step = 0; step < 4; ++step) {
        const auto [x, y, z] = pose.rotation;
        const double share = 0.5 / dot(x, cross(y, z));
        pose.rotation = {0.5 * x + share * cross(y, z), 0.5 * y + share * cross(z, x),
                         0.5 * z + share * cross(x, y)};
    }
    pose.translation = pose.translation + (written.apply(options.anchor) - pose.apply(options.anchor));
    return pose;
}

Pose rigid_from_quaternion(std::span<const double> values, const PoseFileOptions& options) {
    const std::array quaternion{values[3], values[4], values[5], values[6]};
    const double size = std::hypot(length({values[3], values[4], values[5]}), values[6]);
    if (std::abs(size - 1) > last_decimal(quaternion))
        fail(ErrorCode::invalid_data, "the quaternion qx qy qz qw has the length {:.6g}, not 1", size);
    warn_of_rounding(2 * std::abs(size - 1), options);
    return Pose::from_quaternion(quaternion, {values[0], values[1], values[2]});
}

}  // namespace pointcl::io
