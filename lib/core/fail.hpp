#pragma once

#include <string_view>
#include <utility>

#include <fmt/core.h>

#include <pointcl/error.hpp>
#include <pointcl/progress.hpp>

namespace pointcl {

template <class... Args>
[[noreturn]] void fail(ErrorCode code, fmt::format_string<Args...> format, Args&&... args) {
    throw Error(code, fmt::format(format, std::forward<Args>(args)...));
}

/// Reports progress, and throws if the callback cancels.
inline void report(const Progress& progress, std::string_view stage, double fraction) {
    if (progress && !progress(stage, fraction)) fail(ErrorCode::cancelled, "{}: cancelled", stage);
}

}  // namespace pointcl
