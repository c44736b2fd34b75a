#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <future>
#include <thread>
#include <vector>

namespace pointcl {

inline std::size_t host_threads() {
    return std::max(1U, std::thread::hardware_concurrency());
}

/// Calls body(begin, end) on all cores, for the pieces of [0, count) that start at multiples of `grain`.
/// Rethrows an exception of `body`.
template <class Body>
void parallel_for(std::size_t count, std::size_t grain, const Body& body) {
    std::atomic<std::size_t> next{0};
    const auto work = [&] {
        for (std::size_t begin = next.fetch_add(grain); begin < count; begin = next.fetch_add(grain)) {
            body(begin, std::min(count, begin + grain));
        }
    };
    std::vector<std::future<void>> others;
    for (std::size_t thread = 1; thread * grain < count && thread < host_threads(); ++thread) {
        others.push_back(std::async(std::launch::async, work));
    }
    work();
    for (auto& other : others) other.get();
}

}  // namespace pointcl
