#pragma once

#include <optional>
#include <utility>

#include <pointcl/array.hpp>
#include <pointcl/export.hpp>
#include <pointcl/index.hpp>

namespace pointcl {

struct NormalOptions {
    int k = 10;  ///< Other points that join each point in its fit: from 2 to max_k.
    /// Where the normals face, in the coordinates of the points. Without it they face up: z is positive, or
    /// if it is 0 then y, or else x.
    std::optional<Vector3> viewpoint;
    SearchMethod method = SearchMethod::automatic;
};

/// In the caller's order; NaN for invalid points.
class Normals {
public:
    Normals(Array directions, Array curvatures)
        : directions_(std::move(directions)), curvatures_(std::move(curvatures)) {}

    [[nodiscard]] const Array& directions() const { return directions_; }  ///< float32 [N, 3], of length 1
    /// float32 [N]: the covariance's least eigenvalue over the sum of all three, from 0 to 1/3.
    [[nodiscard]] const Array& curvatures() const { return curvatures_; }

private:
    Array directions_;
    Array curvatures_;
};

/// Fits a least-squares plane to each point and its k nearest others. Where these coincide or lie on a line,
/// many planes fit: the one that best faces up, or the viewpoint, is taken, and the curvature is 0.
/// A cloud that is not empty needs more than k valid points.
POINTCL_API Normals normals(const Index& index, const NormalOptions& options = {});

}  // namespace pointcl
