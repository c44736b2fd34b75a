#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <pointcl/cloud.hpp>

namespace pointcl::survey {

using Triple = std::array<float, 3>;
using Rows = std::vector<std::uint32_t>;

/// The points that a network's passes are drawn from.
struct Samples {
    std::vector<Vector3> positions;  ///< As lengths.
    std::vector<Triple> colours;     ///< From 0 to 1; empty unless the network takes them.
    std::vector<Triple> normals;     ///< Likewise, of length 1 or 0.
};

}  // namespace pointcl::survey
