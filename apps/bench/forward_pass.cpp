#include "forward_pass.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "process.hpp"
#include "reference/checkpoints.hpp"

namespace bench {

using namespace pointcl;

bool is_wanted(const Bench& bench, const std::string& network) {
    return bench.networks.empty() || std::ranges::count(bench.networks, network) > 0;
}

Model seeded_model(const std::string& network, const std::filesystem::path& file) {
    const reference::Tensors tensors = reference::seeded_tensors(reference::upstream_designs().at(network));
    write_values<char>(file, reference::to_safetensors(tensors));
    return Model(file);
}

Clouds input_for(const Bench& bench, const Model& model, std::size_t clouds, std::size_t points) {
    return (model.info().task == Task::semantic_segmentation ? blocks : shapes)(bench, clouds, points);
}

ForwardPass::ForwardPass(const Bench& bench, const Model& model, const Clouds& input,
                         const NetworkOptions& options)
    : StagedWork(bench.context, [this, &bench] { infer_on(bench.context); }),
      network_(bench.context, model, options),
      input_(input),
      classes_(std::ssize(model.info().classes)) {
    if (model.info().task == Task::part_segmentation) options_.categories = {part_category};
    run();
    if (!std::ranges::all_of(output_, [](float value) { return std::isfinite(value); }))
        require_no_fault("a network's output is not finite");
}

void ForwardPass::infer_on(const Context& context) {
    const Array result = infer(network_, Array::upload(context, input_.values, input_.shape), options_);
    output_.resize(result.size());
    result.download(std::span(output_));
}

Trial StagedWork::trial() {
    const Trial once = [this] {
        const std::vector<StageTime> before = context_.timings();
        const double seconds = seconds_of([this] { run(); });
        if (seconds >= least_) return seconds;
        least_ = seconds;
        for (const auto& [stage, total] : context_.timings()) stages_[stage] = total;
        for (const auto& [stage, earlier] : before) stages_[stage] -= earlier;
        return seconds;
    };
    return [once] { return least_in_burst(once); };
}

double StagedWork::seconds_in(const std::string& stage) const {
    return stages_.contains(stage) ? stages_.at(stage) : 0;
}

std::vector<int> ForwardPass::labels() const {
    std::vector<int> winners;
    for (auto row = output_.begin(); row != output_.end(); row += classes_)
        winners.push_back(static_cast<int>(std::max_element(row, row + classes_) - row));
    return winners;
}

double ForwardPass::require_near(const std::string& name, const std::vector<float>& others) const {
    // Rounding picks another neighbour here and there, and later layers spread the change.
    constexpr double tolerance = 0.01, least_share = 0.95;
    if (others.size() != output_.size()) require_no_fault(name + ": the outputs differ in size");
    const auto size = [](float value) { return std::abs(value); };
    const double most = tolerance * size(std::ranges::max(others, {}, size));
    const auto is_near = [&](float a, float b) { return std::abs(a - b) <= most; };
    double rows = 0, near = 0;
    for (std::ptrdiff_t first = 0; first < std::ssize(others); first += classes_, ++rows)
        near += std::equal(output_.begin() + first, output_.begin() + first + classes_,
                           others.begin() + first, is_near);
    if (near < least_share * rows)
        require_no_fault(fmt::format("{}: only {:.1f} % of the rows agree", name, 100 * near / rows));
    return 100 * near / rows;
}

}  // namespace bench
