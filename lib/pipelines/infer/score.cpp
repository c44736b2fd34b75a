#include "pipelines/infer/score.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/ranges.h>

#include "io/field_key.hpp"
#include "pipelines/infer/common.hpp"

namespace pointcl::survey {
namespace {

/// Every LAS file has the field, and 0 and 1 mean that nobody has filled it in.
bool is_unclassified(const Field& field) {
    if (field.name != "classification") return false;
    for (std::size_t row = 0; row < field.size(); ++row) {
        if (field.value(row) > 1) return false;
    }
    return true;
}

}  // namespace

const Field* find_truth(const Run& run, const Cloud& cloud, const std::optional<std::string>& name) {
    if (!name) {
        for (const char* key : {"label", "labels", "semanticlabel", "classification"}) {
            for (const Field& field : cloud.fields) {
                if (io::field_key(field.name) == key && field.components == 1 && !is_unclassified(field))
                    return &field;
            }
        }
        return nullptr;
    }
    if (name->empty()) return nullptr;
    std::vector<std::string> known;
    for (const Field& field : cloud.fields) {
        if (field.components != 1) continue;
        if (field.name == *name) return &field;
        known.push_back(field.name);
    }
    if (known.empty()) known.emplace_back("none");
    refuse_input(run,
                 fmt::format("there is no field '{}' of labels; it has {}", *name, fmt::join(known, ", ")));
}

void add_score(Run& run, const Field& truth, std::span<const std::int32_t> labels, InferReport& report) {
    const std::size_t classes = report.classes.size();
    std::vector<double> both(classes), either(classes);
    Score score{truth.name};
    std::uint64_t unknown = 0;
    for (std::size_t row = 0; row < labels.size(); ++row) {
        if (labels[row] < 0) continue;
        const double value = truth.value(row);
        if (!(value >= 0 && value < static_cast<double>(classes)) || value != std::floor(value)) {
            ++unknown;
            continue;
        }
        const auto actual = static_cast<std::int32_t>(value);
        ++score.points;
        ++either[actual];
        ++(actual == labels[row] ? both : either)[labels[row]];
    }
    if (unknown > 0) {
        warn_of_input(run, fmt::format("{} points are not scored, since their '{}' is no class from 0 to {}",
                                       fmt::group_digits(unknown), truth.name, classes - 1));
    }
    if (score.points == 0) return;
    const auto present = static_cast<double>(std::ssize(either) - std::ranges::count(either, 0));
    for (std::size_t i = 0; i < classes; ++i) {
        if (either[i] == 0) continue;
        report.classes[i].iou = both[i] / either[i];
        score.accuracy += both[i];
        score.mean_iou += both[i] / either[i];
    }
    score.accuracy /= static_cast<double>(score.points);
    score.mean_iou /= present;
    report.score = score;
}

}  // namespace pointcl::survey
