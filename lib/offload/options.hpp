#pragma once

#include <string_view>

#include "core/fail.hpp"

namespace pointcl::offload {

inline void require_within(double value, double least, double most, std::string_view name) {
    if (!(value >= least && value <= most))
        fail(ErrorCode::invalid_argument, "{} must be from {:g} to {:g}, not {:g}", name, least, most, value);
}

}  // namespace pointcl::offload
