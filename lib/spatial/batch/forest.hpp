#pragma once

#include <optional>
#include <vector>

#include "spatial/batch/batch.hpp"
#include "spatial/curve_order.hpp"

/// The layout is described in kernels/spatial/batch/forest.cl.
namespace pointcl {

inline constexpr std::size_t bucket_points = 64;

/// A copy of a batch's clouds, each in leaves of its own.
struct Forest {
    DeviceOffsets offsets;
    std::size_t clouds = 0;
    std::size_t slots = 0;  ///< The positions of all clouds, with their padding.
    Buffer leaves;
    Buffer rows;
    Buffer nodes;
    Buffer headers;
    Buffer places;  ///< Each row's position in its cloud.

    [[nodiscard]] std::size_t most_nodes() const { return 2 * slots / bucket_points; }

    /// A kernel's FOREST_PARAMETERS, and then `others`.
    [[nodiscard]] std::vector<KernelArgument> arguments(const std::vector<KernelArgument>& others) const;
};

struct ForestOptions {
    std::optional<Curve> curve;  ///< Without one, points keep their rows and there are no nodes or places.
    bool with_nodes = false;
    bool with_places = false;
};

/// For exact searches: unordered leaves for brute force, and else trees.
inline ForestOptions searched_by(bool is_brute) {
    return is_brute ? ForestOptions{} : ForestOptions{.curve = Curve::hilbert, .with_nodes = true};
}

/// Call it inside a stage. It does not wait for the device unless a cloud is large.
Forest plant_forest(const Batch& batch, const ForestOptions& options);

}  // namespace pointcl
