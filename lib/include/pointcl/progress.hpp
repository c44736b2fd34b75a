#pragma once

#include <functional>
#include <string_view>

namespace pointcl {

/// Called on the caller's thread between pieces of work, with the share of `stage` that is done (0 to 1).
/// Returning false ends the operation with ErrorCode::cancelled.
using Progress = std::function<bool(std::string_view stage, double fraction)>;

}  // namespace pointcl
