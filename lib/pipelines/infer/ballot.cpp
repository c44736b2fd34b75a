#include "pipelines/infer/ballot.hpp"

#include "core/fail.hpp"

namespace pointcl::survey {

Ballot::Ballot(Run& run, const InferPlan& plan, Network network, std::size_t samples)
    : run_(run),
      plan_(plan),
      network_(std::move(network)),
      counts_(plan.classifies ? 1 : samples),
      sums_(counts_.size() * plan.candidates.size()),
      shares_(plan.candidates.size()) {}

void Ballot::expect(std::size_t passes) {
    passes_ = passes;
    const std::size_t pass_bytes =
        plan_.points * (3 * plan_.channels.size() + plan_.classes + 1) * sizeof(float);
    run_.memory.require_whole("one pass", 2 * static_cast<double>(pass_bytes));
    // Enough to fill a GPU or every core, and few enough for the progress to move.
    constexpr std::size_t most_points = 1 << 18, steps = 20;
    const std::size_t cores = run_.contexts().front().device().compute_units();
    const std::size_t wanted = std::min(std::max(passes / steps, 2 * cores), most_points / plan_.points);
    batch_passes_ = std::max<std::size_t>(1, std::min(wanted, run_.memory.batch_bytes() / 2 / pass_bytes));
    run_.monitor.expect(passes, "inference");
}

void Ballot::add(std::span<const std::uint32_t> rows, std::span<const float> input) {
    input_.insert(input_.end(), input.begin(), input.end());
    waiting_.push_back(plan_.classifies ? Rows{0} : Rows(rows.begin(), rows.end()));
    if (waiting_.size() == batch_passes_) run_batch();
}

void Ballot::run_batch() {
    if (waiting_.empty()) return;
    const Shape shape{waiting_.size(), plan_.points, 3 * plan_.channels.size()};
    const std::vector<float> output =
        pointcl::infer(network_, Array::upload(run_.contexts().front(), input_, shape), plan_.category)
            .download<float>();
    run_.monitor.timed("votes", [&] {
        for (std::size_t pass = 0; pass < waiting_.size(); ++pass) {
            const auto own = std::span(output).subspan(pass * (output.size() / waiting_.size()));
            for (std::size_t i = 0; i < waiting_[pass].size(); ++i)
                count(waiting_[pass][i], own.subspan(i * plan_.classes, plan_.classes));
        }
    });
    run_.monitor.advance(waiting_.size());
    input_.clear();
    waiting_.clear();
}

/// Logits and log-probabilities have the same softmax.
void Ballot::count(std::size_t row, std::span<const float> scores) {
    std::ranges::transform(plan_.candidates, shares_.begin(), [&](int label) { return scores[label]; });
    const float best = std::ranges::max(shares_);
    float total = 0;
    for (float& share : shares_) total += share = std::exp(share - best);
    if (!std::isfinite(total))
        fail(ErrorCode::invalid_data,
             "infer: the network gave NaN or infinity; its weights may have diverged");
    for (std::size_t i = 0; i < shares_.size(); ++i) sums_[row * shares_.size() + i] += shares_[i] / total;
    ++counts_[row];
}

Labels Ballot::close() {
    run_batch();
    run_.monitor.expect(0, "write");
    Labels labels(counts_.size());
    for (std::size_t row = 0; row < counts_.size(); ++row) {
        if (counts_[row] == 0) continue;
        const auto sums = std::span(sums_).subspan(row * shares_.size(), shares_.size());
        const auto winner = static_cast<std::size_t>(std::ranges::max_element(sums) - sums.begin());
        labels.classes[row] = plan_.candidates[winner];
        labels.confidences[row] = static_cast<float>(probability(row, winner));
    }
    return labels;
}

double Ballot::probability(std::size_t row, std::size_t candidate) const {
    return static_cast<double>(sums_[row * shares_.size() + candidate]) / counts_[row];
}

}  // namespace pointcl::survey
