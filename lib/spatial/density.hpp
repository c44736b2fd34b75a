#pragma once

#include <pointcl/density.hpp>

namespace pointcl {

inline DensityMeasure measure_of(const DensityOptions& options) {
    return options.measure.value_or(options.radius ? DensityMeasure::surface : DensityMeasure::inverse_sum);
}

}  // namespace pointcl
