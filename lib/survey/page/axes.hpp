#pragma once

#include <pointcl/cloud.hpp>

#include "survey/page/column.hpp"

namespace pointcl::survey {

/// How a scene stores its coordinates.
struct AxisPlan {
    std::array<Steps, 3> steps;
    std::vector<std::uint32_t> order;  ///< Of the rows, such that neighbours follow each other.
};

/// Keeps a file's own grid, unless that is absurdly fine. Other points are rounded to a millimetre or less.
AxisPlan plan_axes(const Cloud& valid_points, const Vector3& scale, bool keep_order);

std::vector<double> axis_values(const Cloud& cloud, std::size_t axis,
                                const std::vector<std::uint32_t>& order);

}  // namespace pointcl::survey
