#include "pipelines/train/segmenter_defaults.hpp"

#include <set>

#include "core/boxes.hpp"
#include "core/fail.hpp"
#include "core/vectors.hpp"
#include "pipelines/scenes/cell_numbers.hpp"
#include "pipelines/scenes/features.hpp"

namespace pointcl::survey {

std::vector<LabelClass> default_classes(std::span<const Field* const> labels) {
    const bool is_las = labels.front()->name == "classification";
    std::set<int> codes;
    for (const Field* field : labels) {
        for (std::size_t row = 0; row < field->size(); ++row) {
            const double value = field->value(row);
            // No label; in LAS, 0 is "never classified".
            if (!(value >= 0) || (is_las && value == 0)) continue;
            if (value != std::floor(value) || value > INT32_MAX) {
                fail(ErrorCode::invalid_data, "train: the field '{}' holds {}, which is no label",
                     field->name, value);
            }
            codes.insert(static_cast<int>(value));
            if (codes.size() <= most_segmenter_classes) continue;
            fail(ErrorCode::invalid_data,
                 "train: the field '{}' has over {} values; name the classes to learn", field->name,
                 most_segmenter_classes);
        }
    }
    constexpr std::array asprs{"",
                               "unclassified",
                               "ground",
                               "low vegetation",
                               "medium vegetation",
                               "high vegetation",
                               "building",
                               "low noise",
                               "model key point",
                               "water"};
    std::vector<LabelClass> classes;
    classes.reserve(codes.size());
    for (const int code : codes)
        classes.push_back({is_las && code < std::ssize(asprs) ? asprs[code] : std::to_string(code), {code}});
    return classes;
}

std::vector<std::string> default_features(std::span<const Cloud> clouds) {
    std::vector<std::string> features{"one", "offset", "count", "heights"};
    const auto has_echoes = [](const Cloud& cloud) {
        const Field* returns = find_field(cloud, "number_of_returns");
        for (std::size_t row = 0; returns && row < cloud.size(); ++row) {
            if (returns->value(row) > 1) return true;
        }
        return false;
    };
    if (std::ranges::any_of(clouds, has_echoes)) features.emplace_back("returns");
    return features;
}

double default_voxel_size(const PointView& lengths) {
    using namespace vectors;
    constexpr std::array sizes{0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0};
    const auto is_too_fine = [&](double size) {
        CellNumbers voxels;
        std::size_t points = 0;
        for (std::size_t row = 0; row < lengths.size() && 3 * voxels.size() <= lengths.size(); ++row) {
            if (!holds(padded({}, 1e12), lengths[row])) continue;
            voxels.add(cell_at(1 / size * lengths[row]));
            ++points;
        }
        return 3 * voxels.size() > points;
    };
    return *std::partition_point(sizes.begin(), sizes.end() - 1, is_too_fine);
}

}  // namespace pointcl::survey
