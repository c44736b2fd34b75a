#include "pipelines/shapes/design.hpp"

#include <algorithm>
#include <map>

#include <fmt/ranges.h>

#include "core/fail.hpp"
#include "pipelines/shapes/collection.hpp"
#include "pipelines/shapes/views.hpp"

namespace pointcl::survey {
namespace {

constexpr double usual_scale = 20, least_scale = 2, most_scale = 1000;

struct Finding {
    SampleKind kind;
    std::size_t extent = 0;  ///< A film's longest axis.
};

Finding examine(const SampleFile& file) {
    if (names_strokes(file)) return {{SparseSource::strokes}};
    if (file.format() != "npy") return {};
    io::ReadOptions options = file.read_options();
    options.memory_limit = file.run.job.memory_limit / 4;
    io::FloatArray array = io::read_npy(file.path(), options);
    if (array.shape.size() == 2) return {{array.shape[1] == 2 ? SparseSource::strokes : SparseSource::shape}};
    const Shape shape = as_film(file, std::move(array)).shape;
    return {{SparseSource::frames, shape.size() - 1, shape.back()}, std::ranges::max(shape)};
}

/// The commonest kind among a few files, so that a stray one decides nothing.
Finding examine(Run& run, const std::vector<FoundFile>& files, const std::optional<SparseSource>& source) {
    if (source && source != SparseSource::frames) return {{*source}};
    std::map<SampleKind, std::vector<std::size_t>> extents;
    // Without a film among them, reading says what is wrong with each.
    extents[{source.value_or(SparseSource::shape)}];
    const std::size_t count = std::min<std::size_t>(files.size(), 15);
    for (std::size_t i = 0; i < count; ++i) {
        try {
            const Input input{files[i * files.size() / count].path};
            const auto [kind, extent] = examine({run, input});
            if (!source || kind.source == source) extents[kind].push_back(extent);
        } catch (const Error& error) {
            if (!is_fault_of_file(error)) throw;
        }
    }
    const auto& [kind, own] =
        *std::ranges::max_element(extents, {}, [](const auto& entry) { return entry.second.size(); });
    return {kind, own.empty() ? 0 : std::ranges::max(own)};
}

SparseInput input_for(const SampleKind& kind, const ClassifierOptions& options) {
    const auto require = [](bool holds, std::string_view what) {
        if (!holds) fail(ErrorCode::invalid_argument, "train: {}", what);
    };
    require(kind.source != SparseSource::scene, "a classifier learns from shapes, strokes or frames");
    SparseInput input{.source = kind.source,
                      .grid = {options.flat ? 2 : kind.dimensions, options.lattice, options.size}};
    if (kind.source == SparseSource::frames) {
        require(options.lattice == Lattice::cubic && !options.flat, "films need the cubic lattice");
        require(!options.scale, "films keep their pixels, so they take no scale");
        require(options.rotation.value_or(Rotation::none) == Rotation::none, "films cannot be turned");
        require(options.threshold >= 0 && options.threshold < 1,
                fmt::format("the threshold must be from 0 to less than 1, not {}", options.threshold));
        input.threshold = options.threshold;
        return input;
    }
    require(options.threshold == ClassifierOptions{}.threshold,
            "the threshold is for films, and these are none");
    input.scale = options.scale.value_or(usual_scale);
    require(input.scale >= least_scale && input.scale <= most_scale,
            fmt::format("the scale must be from {} to {}, not {}", least_scale, most_scale, input.scale));
    if (kind.source == SparseSource::shape) {
        input.rotation = options.rotation.value_or(options.flat ? Rotation::about_z : Rotation::any);
    } else if (options.rotation.value_or(Rotation::none) != Rotation::none) {
        require(options.rotation != Rotation::about_y, "a drawing can be turned about z alone");
        input.rotation = Rotation::about_z;
    }
    return input;
}

/// The paper's family. As there, the grid is about three times as wide as a shape, whose surroundings the
/// layers then see too.
std::string usual_notation(SparseInput input, std::size_t film_extent) {
    constexpr int most_levels = 12, width = 32;
    const bool has_size = !input.grid.size.empty();
    const double wanted = has_size ? std::ranges::max(input.grid.size)
                                   : std::max(2.5 * input.scale, static_cast<double>(film_extent));
    std::string notation = fmt::format("{}C2", width);
    for (int level = 2, size = 6; level <= most_levels; ++level, size = 2 * size + 2) {
        notation += fmt::format("-MP3/2-{}C2", level * width);
        input.grid.size = {size};
        if (size >= wanted && (has_size || room_in(input) >= input.scale)) break;
    }
    return notation + "-output";
}

}  // namespace

SparseDesign classifier_design(Run& run, const TrainOptions& options, const std::vector<FoundFile>& files) {
    const ClassifierOptions& given = options.classifier;
    const auto [kind, extent] = examine(run, files, given.source);
    SparseDesign design{.notation = options.notation,
                        .input_channels = kind.channels,
                        .classes = {"0", "1"},
                        .input = input_for(kind, given),
                        .seed = options.seed};
    SparseInput& input = design.input;
    if (design.notation.empty()) design.notation = usual_notation(input, extent);
    input.grid = make_model(design).info().sparse->grid;
    const double room = std::floor(room_in(input));
    if (kind.source == SparseSource::frames || input.scale <= room) return design;
    if (given.scale || room < least_scale) {
        fail(ErrorCode::invalid_argument,
             "train: the network's grid of {} holds a scale of {}, not {}; give it another level of pooling",
             fmt::join(input.grid.size, " x "), room, input.scale);
    }
    input.scale = room;
    return design;
}

}  // namespace pointcl::survey
