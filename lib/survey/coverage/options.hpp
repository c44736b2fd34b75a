#pragma once

#include <pointcl/coverage.hpp>

namespace pointcl::survey {

/// The options with their defaults filled in. Throws for any that cannot work.
CoverageOptions completed(CoverageOptions options);

}  // namespace pointcl::survey
