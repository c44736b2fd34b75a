#pragma once

#include <pointcl/array.hpp>
#include <pointcl/export.hpp>
#include <pointcl/index.hpp>

namespace pointcl {

/// Cloud-to-cloud distance. float32 [N]: from each query to the nearest point of the reference. It is NaN for
/// an invalid query, and otherwise infinity if the reference has no valid point.
POINTCL_API Array nearest_distances(const Index& reference, const PointView& queries);
POINTCL_API Array nearest_distances(const Index& reference, const Points& queries);

}  // namespace pointcl
