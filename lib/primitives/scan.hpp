#pragma once

#include "runtime/runtime.hpp"

namespace pointcl {

/// Replaces each of `count` uints with the sum of those before it.
void exclusive_scan(Runtime& runtime, const Buffer& values, std::size_t count);

}  // namespace pointcl
