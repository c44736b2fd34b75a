#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <pointcl/model.hpp>

namespace pointcl::nn {

/// What a file says beyond its tensors. Each value is in its own range, but is not yet checked against the
/// network. Empty lists were not given. See docs/models.md.
struct Metadata {
    struct Level {
        std::size_t centres = 0;
        std::vector<double> radii;  ///< One for each scale.
        std::vector<int> k;         ///< Likewise.
    };

    std::vector<Level> levels;
    std::optional<int> k;
    std::optional<std::size_t> graph_channel;
    double batch_norm_eps = 1e-5;

    std::optional<std::size_t> points;
    std::vector<InputChannels> channels;
    std::optional<double> block_size;
    std::optional<double> block_stride;
    std::optional<bool> centre_on_points;

    std::vector<std::string> classes;
    std::vector<Category> categories;
    std::optional<std::string> approximations;
};

/// From the entries of a file's `__metadata__`. Those of other programs are ignored.
Metadata parse_metadata(const std::map<std::string, std::string>& entries);

}  // namespace pointcl::nn
