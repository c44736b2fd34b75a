#include "pipelines/infer/score.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/ranges.h>

#include "io/field_key.hpp"
#include "pipelines/infer/common.hpp"

namespace pointcl::survey {

std::vector<std::vector<int>> codes_of(const ModelInfo& model) {
    if (model.sparse && !model.sparse->codes.empty()) return model.sparse->codes;
    std::vector<std::vector<int>> codes(model.classes.size());
    for (std::size_t i = 0; i < codes.size(); ++i) codes[i] = {static_cast<int>(i)};
    return codes;
}

bool is_unclassified(const Field& field) {
    if (field.name != "classification") return false;
    for (std::size_t row = 0; row < field.size(); ++row) {
        if (field.value(row) > 1) return false;
    }
    return true;
}

const Field* find_truth(const Input& input, const Cloud& cloud, const std::optional<std::string>& name) {
    if (!name) {
        for (const char* key : {"label", "labels", "semanticlabel", "classification"}) {
            for (const Field& field : cloud.fields) {
                if (io::field_key(field.name) == key && field.components == 1) return &field;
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
    refuse_input(input,
                 fmt::format("there is no field '{}' of labels; it has {}", *name, fmt::join(known, ", ")));
}

CodeBook::CodeBook(const std::vector<std::vector<int>>& codes) {
    for (int i = 0; i < std::ssize(codes); ++i) {
        for (const int code : codes[i]) classes_.emplace(code, i);
    }
}

int CodeBook::class_of(double code) const {
    const auto found = std::isnan(code) ? classes_.end() : classes_.find(code);
    return found == classes_.end() ? -1 : found->second;
}

Scorer::Scorer(const std::vector<std::vector<int>>& codes)
    : book_(codes), both_(codes.size()), either_(codes.size()) {}

void Scorer::add(const Field* truth, std::span<const std::int32_t> predictions) {
    if (truth) {
        field_ = truth->name;
        is_classified_ = is_classified_ || !is_unclassified(*truth);
    }
    for (std::size_t row = 0; row < predictions.size(); ++row) {
        const int predicted = book_.class_of(predictions[row]);
        if (predicted < 0) continue;
        ++predictions_[predictions[row]];
        if (!truth) continue;
        const int actual = book_.class_of(truth->value(row));
        ++(actual < 0 ? unknown_ : scored_);
        if (actual < 0) continue;
        ++either_[actual];
        ++(actual == predicted ? both_ : either_)[predicted];
    }
}

std::uint64_t Scorer::fill(InferReport& report, bool is_named) const {
    report.classes.resize(both_.size());
    report.predictions = predictions_;
    for (const auto& [code, points] : predictions_) report.classes[book_.class_of(code)].points += points;
    if (!is_named && !is_classified_) return 0;
    if (scored_ == 0) return unknown_;

    Score score{field_, scored_};
    for (std::size_t i = 0; i < both_.size(); ++i) {
        if (either_[i] == 0) continue;
        report.classes[i].iou = both_[i] / either_[i];
        score.accuracy += both_[i];
        score.mean_iou += both_[i] / either_[i];
    }
    score.accuracy /= static_cast<double>(scored_);
    score.mean_iou /= static_cast<double>(std::ssize(either_) - std::ranges::count(either_, 0));
    report.score = score;
    return unknown_;
}

}  // namespace pointcl::survey
