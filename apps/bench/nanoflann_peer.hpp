#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace bench {

/// nanoflann at its best: float32 offsets, all cores for the build (from version 1.5) and the queries, and
/// queries in the order of its own leaves. Every point must be valid.
namespace nanoflann_peer {

std::string version();
void density(std::span<const double> xyz, int k, std::size_t leaf_size, std::span<float> values);
void knn(std::span<const double> xyz, int k, std::size_t leaf_size, std::span<std::int32_t> indices,
         std::span<float> distances);

}  // namespace nanoflann_peer
}  // namespace bench
