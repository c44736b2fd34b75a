#pragma once

#include <map>

#include <pointcl/infer_job.hpp>

#include "survey/job/run.hpp"

namespace pointcl::survey {

/// Each class's values in a file: the model's codes, or else its number.
std::vector<std::vector<int>> codes_of(const ModelInfo& model);

/// The field that is named, which must be there, or else one with a usual name, or null.
const Field* find_truth(const Input& input, const Cloud& cloud, const std::optional<std::string>& name);

/// Every LAS file has the field `classification`, and 0 and 1 mean that nobody has filled it in.
bool is_unclassified(const Field& field);

/// Which class each code belongs to.
class CodeBook {
public:
    explicit CodeBook(const std::vector<std::vector<int>>& codes);

    /// -1 for none.
    [[nodiscard]] int class_of(double code) const;

private:
    std::map<double, int> classes_;
};

/// Counts predictions batch by batch, and scores them.
class Scorer {
public:
    explicit Scorer(const std::vector<std::vector<int>>& codes);

    /// The predictions are codes, and -1 for an invalid point. `truth` may be null.
    void add(const Field* truth, std::span<const std::int32_t> predictions);

    /// Gives the report its counts, and its score unless the truth was not named and is unclassified. Returns
    /// how many points that score leaves out, since their truth is no class.
    std::uint64_t fill(InferReport& report, bool is_named) const;

private:
    CodeBook book_;
    std::map<int, std::uint64_t> predictions_;
    std::string field_;
    bool is_classified_ = false;
    std::uint64_t scored_ = 0;
    std::uint64_t unknown_ = 0;
    std::vector<double> both_;  ///< For each class: the points that have it and got it.
    std::vector<double> either_;
};

}  // namespace pointcl::survey
