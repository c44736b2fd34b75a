#pragma once

#include <cstddef>

#include <pointcl/array.hpp>
#include <pointcl/context.hpp>
#include <pointcl/export.hpp>
#include <pointcl/point_view.hpp>

namespace pointcl {

/// Points on the device, as float32 offsets from a double-precision origin. A point is invalid if a
/// coordinate is NaN, infinite, or more than 1e18 from the origin (a "no data" mark such as FLT_MAX).
class POINTCL_API Points {
public:
    /// Copies the points, with the origin amid their bulk.
    Points(const Context& context, const PointView& points);
    Points(const Context& context, const PointView& points, const Vector3& origin);

    /// Shares a float32 [N, 3] array.
    explicit Points(const Array& offsets, const Vector3& origin = {});

    [[nodiscard]] std::size_t size() const { return offsets_.shape()[0]; }
    [[nodiscard]] const Vector3& origin() const { return origin_; }
    [[nodiscard]] const Array& offsets() const { return offsets_; }

private:
    Array offsets_;
    Vector3 origin_;
};

}  // namespace pointcl
