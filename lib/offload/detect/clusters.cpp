#include "offload/detect/clusters.hpp"

#include <cmath>
#include <numeric>

namespace pointcl::offload {
namespace {

/// Voxels above each other with no gap over the rise.
struct Stack {
    nn::SiteKey bottom = 0;
    nn::SiteKey top = 0;
    std::uint32_t first = 0;
    std::uint32_t end = 0;
    std::uint32_t parent = 0;
};

std::uint32_t root_of(std::vector<Stack>& stacks, std::uint32_t stack) {
    while (stacks[stack].parent != stack) stack = stacks[stack].parent = stacks[stacks[stack].parent].parent;
    return stack;
}

/// The shift leads to earlier stacks, and these ascend as the stacks themselves do.
void join_across(std::vector<Stack>& stacks, nn::SiteKey shift, int rise) {
    std::uint32_t lowest = 0;
    for (std::uint32_t own = 0; own < stacks.size(); ++own) {
        while (stacks[lowest].top < stacks[own].bottom + shift - rise) ++lowest;
        for (std::uint32_t other = lowest; stacks[other].bottom <= stacks[own].top + shift + rise; ++other) {
            const std::uint32_t a = root_of(stacks, own), b = root_of(stacks, other);
            stacks[std::max(a, b)].parent = std::min(a, b);
        }
    }
}

}  // namespace

std::vector<std::vector<std::uint32_t>> find_clusters(std::span<const nn::SiteKey> voxels, double reach,
                                                      int rise) {
    std::vector<Stack> stacks;
    for (std::uint32_t i = 0; i < voxels.size(); ++i) {
        if (stacks.empty() || voxels[i] - stacks.back().top > rise)
            stacks.push_back(
                {.bottom = voxels[i], .first = i, .parent = static_cast<std::uint32_t>(stacks.size())});
        stacks.back().top = voxels[i];
        stacks.back().end = i + 1;
    }
    const int most = static_cast<int>(reach);
    for (int x = -most; x <= 0; ++x) {
        for (int y = -most; y <= (x == 0 ? -1 : most); ++y)
            if (std::hypot(x, y) <= reach) join_across(stacks, nn::key_of({x, y, 0}), rise);
    }

    std::vector<std::vector<std::uint32_t>> clusters;
    std::vector<std::size_t> cluster_of(stacks.size());
    for (std::uint32_t stack = 0; stack < stacks.size(); ++stack) {
        const std::uint32_t root = root_of(stacks, stack);
        if (root == stack) {
            cluster_of[root] = clusters.size();
            clusters.emplace_back();
        }
        for (std::uint32_t i = stacks[stack].first; i < stacks[stack].end; ++i)
            clusters[cluster_of[root]].push_back(i);
    }
    return clusters;
}

}  // namespace pointcl::offload
