#pragma once

#include <array>
#include <map>
#include <string>

#include <pointcl/pointcl.hpp>

// The suite "small" is what the slow OpenCL emulators run.
namespace pointcl::test {

/// Eight lanes and one.
inline const std::array<std::string, 2> layouts{"layout=cpu", "layout=gpu"};
inline constexpr std::array<SearchMethod, 2> methods{SearchMethod::partitioned, SearchMethod::brute};

/// Shared between tests, so that each kernel is built once. Never freed: drivers crash when programs are
/// released at exit.
inline const Context& shared_context(const std::string& tuning = {}) {
    static auto& contexts = *new std::map<std::string, Context>;
    return contexts.try_emplace(tuning, ContextOptions{.tuning = tuning}).first->second;
}

}  // namespace pointcl::test
