#include "nanoflann_peer.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <thread>
#include <vector>

#include <fmt/core.h>
#include <nanoflann.hpp>

namespace bench::nanoflann_peer {
namespace {

struct Offsets {
    std::vector<std::array<float, 3>> points;

    explicit Offsets(std::span<const double> xyz) : points(xyz.size() / 3) {
        const std::size_t middle = points.size() / 2;
        for (std::size_t row = 0; row < points.size(); ++row) {
            for (std::size_t axis = 0; axis < 3; ++axis) {
                points[row][axis] = static_cast<float>(xyz[3 * row + axis] - xyz[3 * middle + axis]);
            }
        }
    }

    [[nodiscard]] std::size_t kdtree_get_point_count() const { return points.size(); }
    [[nodiscard]] float kdtree_get_pt(std::size_t row, std::size_t axis) const { return points[row][axis]; }
    template <class Box>
    bool kdtree_get_bbox(Box& /*unknown*/) const {
        return false;
    }
};

using Tree = nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<float, Offsets>, Offsets, 3>;

/// Calls take(row, indices, squared distances) with the k + 1 nearest of each point, itself among them.
template <class Take>
void search(std::span<const double> xyz, int k, std::size_t leaf_size, const Take& take) {
    const Offsets offsets(xyz);
    const unsigned threads = std::max(1U, std::thread::hardware_concurrency());
    nanoflann::KDTreeSingleIndexAdaptorParams parameters(leaf_size);
#if NANOFLANN_VERSION >= 0x150
    parameters.n_thread_build = threads;
    const Tree tree(3, offsets, parameters);
    const auto& order = tree.vAcc_;
#else
    const Tree tree(3, offsets, parameters);
    const auto& order = tree.vAcc;
#endif
    constexpr std::size_t grain = 2048;
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
        std::vector<std::uint32_t> indices(k + 1);
        std::vector<float> squared(k + 1);
        for (std::size_t begin = next.fetch_add(grain); begin < order.size(); begin = next.fetch_add(grain)) {
            for (std::size_t i = begin; i < std::min(begin + grain, order.size()); ++i) {
                tree.knnSearch(offsets.points[order[i]].data(), k + 1, indices.data(), squared.data());
                take(order[i], indices, squared);
            }
        }
    };
    std::vector<std::jthread> others;
    for (unsigned thread = 1; thread < threads; ++thread) others.emplace_back(work);
    work();
}

}  // namespace

std::string version() {
    return fmt::format("nanoflann {}.{}.{}", NANOFLANN_VERSION >> 8, NANOFLANN_VERSION >> 4 & 15,
                       NANOFLANN_VERSION & 15);
}

void density(std::span<const double> xyz, int k, std::size_t leaf_size, std::span<float> values) {
    search(xyz, k, leaf_size, [&](std::size_t row, const auto& /*indices*/, const auto& squared) {
        float sum = 0;
        for (const float value : squared) sum += std::sqrt(value);
        values[row] = 1 / sum;
    });
}

void knn(std::span<const double> xyz, int k, std::size_t leaf_size, std::span<std::int32_t> indices,
         std::span<float> distances) {
    search(xyz, k, leaf_size, [&](std::size_t row, const auto& found, const auto& squared) {
        for (int i = 0; i < k; ++i) {
            // The point itself is first, unless a coincident one is.
            indices[row * k + i] = static_cast<std::int32_t>(found[i + 1] == row ? found[0] : found[i + 1]);
            distances[row * k + i] = std::sqrt(squared[i + 1]);
        }
    });
}

}  // namespace bench::nanoflann_peer
