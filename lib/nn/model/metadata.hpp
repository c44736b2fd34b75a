#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <pointcl/model.hpp>

namespace pointcl::nn {

inline constexpr int metadata_version = 1;
inline constexpr double default_batch_norm_eps = 1e-5;

/// A checkpoint's own metadata key, and the start of its own tensors' names.
inline constexpr const char* training_key = "pointcl-training";
inline constexpr std::string_view training_prefix = "training.";

/// What a file says beyond its tensors. Each value is in its own range, but is not yet checked against the
/// network. Empty lists were not given. See docs/models.md.
struct Metadata {
    using Level = SamplingLevel;

    std::vector<Level> levels;
    std::optional<int> k;
    std::optional<std::size_t> graph_channel;
    std::optional<double> batch_norm_eps;

    std::optional<std::size_t> points;
    std::vector<InputChannels> channels;
    std::optional<double> block_size;
    std::optional<double> block_stride;
    std::optional<bool> centre_on_points;

    std::vector<std::string> classes;
    std::vector<Category> categories;
    std::optional<std::string> approximations;

    std::optional<std::string> sparse;  ///< The JSON of a layer description, not yet checked.
};

/// From the entries of a file's `__metadata__`. Those of other programs are ignored.
Metadata parse_metadata(const std::map<std::string, std::string>& entries);

}  // namespace pointcl::nn
