#pragma once

#include "pipelines/infer/passes.hpp"

namespace pointcl::survey {

/// A label and its confidence for each point; -1 and NaN where there is none.
struct Labels {
    explicit Labels(std::size_t points) : classes(points, -1), confidences(points, NAN) {}

    std::vector<std::int32_t> classes;
    std::vector<float> confidences;
};

/// Runs passes through the network in batches, and averages the probabilities that each point gets. A
/// classifier's go to one row, which stands for the shape.
class Ballot : public PassSink {
public:
    Ballot(Run& run, const InferPlan& plan, Network network, std::size_t samples);

    /// Sizes the batches, and starts to report progress.
    void expect(std::size_t passes) override;
    void add(std::span<const std::uint32_t> rows, std::span<const float> input) override;
    /// Follows the last pass.
    [[nodiscard]] Labels close();

    [[nodiscard]] std::size_t passes() const { return passes_; }
    /// Of the plan's candidate at that place.
    [[nodiscard]] double probability(std::size_t row, std::size_t candidate) const;

private:
    void run_batch();
    void count(std::size_t row, std::span<const float> scores);

    Run& run_;
    const InferPlan& plan_;
    Network network_;
    std::size_t passes_ = 0;
    std::size_t batch_passes_ = 1;

    std::vector<float> input_;
    std::vector<Rows> waiting_;  ///< For each pass in the input, the rows that its first outputs go to.
    std::vector<std::uint32_t> counts_;
    std::vector<float> sums_;  ///< [rows, candidates]
    std::vector<float> shares_;
};

}  // namespace pointcl::survey
