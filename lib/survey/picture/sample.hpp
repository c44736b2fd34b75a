#pragma once

#include <cmath>
#include <cstddef>
#include <numbers>

#include <pointcl/point_view.hpp>

#include "core/vectors.hpp"

namespace pointcl::survey {

/// Visits every row, or from `enough` to twice as many that are spread evenly. The steps vary, so that they
/// do not fall in step with a scanner's beams.
template <class Visit>
void visit_some_rows(std::size_t rows, std::size_t enough, const Visit& visit) {
    const std::size_t stride = rows > enough ? rows / enough : 1;
    double phase = 0;
    for (std::size_t first = 0; first + stride <= rows; first += stride) {
        visit(first + static_cast<std::size_t>(phase * static_cast<double>(stride)));
        phase += std::numbers::phi - 1;
        if (phase >= 1) phase -= 1;
    }
}

}  // namespace pointcl::survey
