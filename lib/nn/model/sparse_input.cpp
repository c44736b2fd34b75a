#include "nn/model/sparse_input.hpp"

#include <algorithm>
#include <limits>

#include "core/fail.hpp"
#include "nn/model/checkpoint.hpp"
#include "nn/model/in_quotes.hpp"

namespace pointcl::nn {
namespace {

using Int = std::numeric_limits<int>;

// In the order of the enumerators.
const std::vector<std::string_view> sources{"shape", "scene", "strokes", "frames"};
const std::vector<std::string_view> lattices{"cubic", "tetrahedral"};
const std::vector<std::string_view> rotations{"none", "any", "y", "z"};

struct Measure {
    const char* key;
    double SparseInput::*member;
    double most;
};

constexpr Measure measures[] = {{"scale", &SparseInput::scale, 1e9},
                                {"voxel_size", &SparseInput::voxel_size, 1e6},
                                {"threshold", &SparseInput::threshold, 1}};

void require_name(std::string_view what, const std::string& text) {
    if (!is_name(text))
        fail(ErrorCode::invalid_argument, "{} must have {}, not {}", what, name_rule, in_quotes(text));
}

}  // namespace

Json write_per_axis(const PerAxis& values) {
    return std::ranges::count(values, values[0]) == std::ssize(values) ? Json(values[0]) : Json(values);
}

ModelInfo read_sparse_info(const Value& description) {
    const Value value = description.at("input");
    value.require_keys_among({"channels", "source", "dimensions", "lattice", "size", "scale", "voxel_size",
                              "threshold", "axes", "features", "rotation"});
    SparseInput input;
    if (const auto source = value.find("source")) input.source = source->choice<SparseSource>(sources);
    if (const auto count = value.find("dimensions")) input.grid.dimensions = count->whole<std::size_t>(2, 4);
    if (const auto lattice = value.find("lattice")) input.grid.lattice = lattice->choice<Lattice>(lattices);
    if (const auto size = value.find("size")) input.grid.size = size->integers(1, Int::max());
    for (const Measure& measure : measures)
        if (const auto given = value.find(measure.key))
            input.*measure.member = given->number(0, measure.most);
    if (const auto rotation = value.find("rotation")) input.rotation = rotation->choice<Rotation>(rotations);
    if (const auto axes = value.find("axes")) input.axes = axes->name();
    if (const auto features = value.find("features")) input.features = features->names();
    if (const auto codes = description.find("codes"))
        for (const Value& group : codes->items())
            input.codes.push_back(group.integers(Int::min(), Int::max()));

    ModelInfo info{.architecture = "sparse",
                   .input_channels = value.at("channels").whole<std::size_t>(1, max_width),
                   .sparse = std::move(input)};
    if (const auto values = description.find("values")) info.values = values->names();
    return info;
}

Json write_sparse_info(const ModelInfo& info) {
    const SparseInput& input = *info.sparse;
    Json json{{"channels", info.input_channels},
              {"source", sources.at(static_cast<std::size_t>(input.source))},
              {"dimensions", input.grid.dimensions},
              {"lattice", lattices.at(static_cast<std::size_t>(input.grid.lattice))},
              {"axes", input.axes}};
    if (!input.grid.size.empty()) json["size"] = write_per_axis(input.grid.size);
    for (const Measure& measure : measures)
        if (input.*measure.member != 0) json[measure.key] = input.*measure.member;
    if (input.rotation != Rotation::none)
        json["rotation"] = rotations.at(static_cast<std::size_t>(input.rotation));
    if (!input.features.empty()) json["features"] = input.features;

    Json description{{"input", std::move(json)}};
    if (!input.codes.empty()) description["codes"] = input.codes;
    if (!info.values.empty()) description["values"] = info.values;
    return description;
}

void require_savable(const ModelInfo& info) {
    const SparseInput& input = *info.sparse;
    if (info.classes.empty()) fail(ErrorCode::invalid_argument, "it needs at least one class");
    for (const std::string& name : info.classes) require_name("a class", name);
    for (const std::string& name : input.features) require_name("a feature", name);
    require_name("the axes", input.axes);
    if (!input.codes.empty() && input.codes.size() != info.classes.size())
        fail(ErrorCode::invalid_argument, "it has {} codes for {} classes", input.codes.size(),
             info.classes.size());
    for (std::size_t i = 0; i < input.codes.size(); ++i) {
        if (input.codes[i].empty() || input.codes[i].size() > max_width)
            fail(ErrorCode::invalid_argument, "class {} must have 1 to {} codes", in_quotes(info.classes[i]),
                 max_width);
    }
    for (const Measure& measure : measures) {
        const double value = input.*measure.member;
        if (!(value >= 0 && value <= measure.most))
            fail(ErrorCode::invalid_argument, "its {} must be from 0 to {}, not {}", measure.key,
                 measure.most, value);
    }
}

}  // namespace pointcl::nn
