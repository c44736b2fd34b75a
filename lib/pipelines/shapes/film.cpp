// The differences of a film's frames as a classifier's sample.

#include <algorithm>
#include <cmath>

#include <fmt/ranges.h>

#include "pipelines/shapes/sample.hpp"

namespace pointcl::survey {
namespace {

constexpr std::size_t most_colours = 4;

/// Noise and filters take floats a little past their range, so each range reaches to twice its end.
float full_brightness(const std::vector<float>& values) {
    const float largest = std::abs(std::ranges::max(values, {}, [](float value) { return std::abs(value); }));
    return largest <= 2 ? 1.0F : largest <= 2 * 255 ? 255.0F : 65535.0F;
}

std::string kind_of_film(std::size_t dimensions, std::size_t channels) {
    return fmt::format("[T, {}H, W{}]", dimensions == 4 ? "D, " : "",
                       channels == 1 ? "" : fmt::format(", {}", channels));
}

}  // namespace

io::FloatArray as_film(const SampleFile& file, io::FloatArray array) {
    auto& [shape, values] = array;
    if (shape.size() < 3 || shape.size() > 5 || shape.front() < 2 || values.empty()) {
        file.refuse(
            fmt::format("the array is {}, and a film is [T, H, W], [T, H, W, colours] or [T, D, H, W], "
                        "with two frames or more",
                        shape));
    }
    if (shape.size() == 3 || (shape.size() == 4 && shape.back() > most_colours)) shape.push_back(1);
    if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); }))
        file.refuse("a value of the film is not finite");
    const float full = full_brightness(values);
    for (float& value : values) value /= full;
    return array;
}

Changes read_changes(const SampleFile& file, const ModelInfo& model) {
    if (file.format() != "npy") file.refuse("the frames of a film must be a .npy array");
    io::ReadOptions options = file.read_options();
    options.memory_limit = file.run.job.memory_limit / 4;
    const auto [shape, values] = as_film(file, io::read_npy(file.path(), options));
    const SparseInput& input = *model.sparse;
    const SiteGrid& grid = input.grid;
    if (shape.size() != grid.dimensions + 1 || shape.back() != model.input_channels) {
        file.refuse(fmt::format("the film is {}, and the network takes {}",
                                kind_of_film(shape.size() - 1, shape.back()),
                                kind_of_film(grid.dimensions, model.input_channels)));
    }
    // These name no file, since they tend to hold for all.
    const io::Warn warn = file.run.monitor.warn();
    if (grid.dimensions == 4 && shape[1] == 3)
        warn("films of [T, 3, H, W] are read as volumes; colours must come last");
    for (std::size_t axis = 0; axis < grid.dimensions; ++axis) {
        if (shape[axis] - (axis == 0 ? 1 : 0) > static_cast<std::size_t>(grid.size[axis]))
            warn(fmt::format("films are cropped to the network's grid of {}", fmt::join(grid.size, " x ")));
    }
    const Array frames = Array::upload(file.run.contexts().front(), values, shape);
    const Voxels voxels = frame_differences(frames, static_cast<float>(input.threshold), grid);
    if (voxels.sites.size() == 0)
        file.warn(fmt::format("nothing changes by more than {:.3g} % between frames", 100 * input.threshold));
    if (file.rows) file.rows->xyz = {0, 0, 0};
    return {shape.back(), voxels.sites.coordinates().download<std::int32_t>(),
            voxels.features.download<float>()};
}

}  // namespace pointcl::survey
