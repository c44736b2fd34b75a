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

    /// Shares a float32 [N, 3] array. Of a wider one, such as a buffer of float4, it copies three columns.
    explicit Points(const Array& xyz, const Vector3& origin = {});

    [[nodiscard]] std::size_t size() const { return xyz_.shape()[0]; }
    [[nodiscard]] const Vector3& origin() const { return origin_; }
    [[nodiscard]] const Array& xyz() const { return xyz_; }  ///< [N, 3], less the origin.

private:
    Array xyz_;
    Vector3 origin_;
};

}  // namespace pointcl
