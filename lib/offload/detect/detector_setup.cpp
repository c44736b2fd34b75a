#include <algorithm>

#include <fmt/ranges.h>

#include "core/fail.hpp"
#include "offload/codec/protocol.hpp"
#include "offload/detect/frame_detector.hpp"
#include "offload/options.hpp"

namespace pointcl::offload {
namespace {

constexpr double most_gap_voxels = 16;

double voxel_size_of(const ModelInfo& info) {
    if (!info.sparse || info.sparse->source != SparseSource::scene || info.task == Task::classification ||
        !(info.sparse->voxel_size > 0)) {
        fail(ErrorCode::invalid_data,
             "detector: the model must be a sparse segmenter of scans, such as pointcl train makes from "
             "labelled points");
    }
    if (info.sparse->features != std::vector<std::string>{"one"} || info.input_channels != 1) {
        fail(ErrorCode::unsupported,
             "detector: the model reads the features {}, but frames arrive as bare voxels: train it with "
             "--features one",
             fmt::join(info.sparse->features, ","));
    }
    if (info.sparse->axes != SparseInput{}.axes)
        fail(ErrorCode::unsupported, "detector: the model's axes must be x,y,z, not {}", info.sparse->axes);
    require_within(info.sparse->voxel_size, 1e-6, 1e3, "detector: the model's voxel size");
    return info.sparse->voxel_size;
}

std::vector<bool> object_classes(const std::vector<std::string>& all,
                                 const std::vector<std::string>& chosen) {
    for (const std::string& name : chosen) {
        if (std::ranges::count(all, name) == 0)
            fail(ErrorCode::invalid_argument, "detector: the model has no class '{}'; it has {}", name,
                 fmt::join(all, ", "));
    }
    std::vector<bool> is_object;
    for (const std::string& name : all) {
        is_object.push_back(chosen.empty() ? name != "background" && name != "ground" && name != "other"
                                           : std::ranges::count(chosen, name) > 0);
        if (is_object.back() && name.size() > max_class_name)
            fail(ErrorCode::unsupported, "detector: a class's name is longer than {} bytes", max_class_name);
    }
    if (const auto objects = std::count(is_object.begin(), is_object.end(), true);
        objects == 0 || objects == std::ssize(all)) {
        fail(ErrorCode::invalid_argument, "detector: name the classes that get boxes, some but not all of {}",
             fmt::join(all, ", "));
    }
    return is_object;
}

DetectorOptions checked(const DetectorOptions& options, double voxel_size) {
    require_within(options.min_score, 0, 1, "detector: the least score");
    require_within(options.candidate_score, 0, 1, "detector: the candidates' score");
    require_within(options.gap, 0, most_gap_voxels * voxel_size, "detector: the gap");
    return options;
}

}  // namespace

DetectorSetup::DetectorSetup(const Context& context, const Model& model, const DetectorOptions& given)
    : info(model.info()),
      voxel_size(voxel_size_of(info)),
      options(checked(given, voxel_size)),
      is_object(object_classes(info.classes, given.classes)),
      network(context, model) {}

}  // namespace pointcl::offload
