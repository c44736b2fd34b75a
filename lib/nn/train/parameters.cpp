#include "nn/train/parameters.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "nn/model/in_quotes.hpp"
#include "nn/run/plan.hpp"
#include "nn/run/rows.hpp"

namespace pointcl::nn {
namespace {

using Layer = SparseGraph::Layer;

constexpr double first_decay = 0.9;
constexpr double second_decay = 0.999;
constexpr double statistics_momentum = 0.1;
/// Its square is still finite.
constexpr float largest_gradient = 1e19F;

}  // namespace

Parameters::Parameters(Runtime& runtime, const SparseGraph& graph, const Moments* moments)
    : runtime_(runtime), graph_(graph) {
    add_slots(&Layer::weights, true);
    decayed_ = size_;
    add_slots(&Layer::bias, true);
    add_slots(&Layer::weights, false);
    add_slots(&Layer::bias, false);
    learnt_ = size_;
    add_slots(&Layer::mean, false);
    add_slots(&Layer::variance, false);

    std::vector<float> flat(size_);
    for (const Slot& slot : slots_)
        std::ranges::copy(graph.layers[slot.layer].*slot.member, &flat[slot.offset]);
    values_ = runtime.upload(flat);
    std::fill_n(flat.begin(), learnt_, 0);
    gradients_ = runtime.upload(flat);
    for (std::size_t order = 0; order < moments_.size(); ++order)
        moments_[order] = runtime.upload(flat_moment(moments, order));
}

void Parameters::add_slots(Member member, bool of_convolutions) {
    for (std::size_t index = 0; index < graph_.layers.size(); ++index) {
        const std::size_t size = (graph_.layers[index].*member).size();
        if (size == 0 || convolves(graph_.layers[index]) != of_convolutions) continue;
        slots_.push_back({index, member, size_, size});
        size_ += round_up(size, strip);
    }
}

LayerTensors Parameters::tensors(const Buffer& buffer, std::size_t layer) const {
    const std::size_t channels = graph_.layers[layer].channels;
    const auto find = [&](Member member) -> Matrix {
        for (const Slot& slot : slots_) {
            if (slot.layer == layer && slot.member == member)
                return {buffer, slot.size / channels, channels, channels, slot.offset};
        }
        return {};
    };
    return {find(&Layer::weights), find(&Layer::bias), find(&Layer::mean), find(&Layer::variance)};
}

void Parameters::update(const Update& update) {
    const Matrix strips = dense_matrix(gradients_, size_ / strip, strip);
    const float limit = largest_gradient / std::max(update.gradient_scale, 1.0F);
    if (const auto row = first_row_beyond(runtime_, strips, limit)) {
        const Slot& slot = *(std::ranges::upper_bound(slots_, *row * strip, {}, &Slot::offset) - 1);
        fail(ErrorCode::invalid_data, "train: layer {}: its {} not finite; try a lower learning rate",
             in_quotes(graph_.layers[slot.layer].name),
             slot.offset < learnt_ ? "gradient is" : "statistics are");
    }
    const auto number = static_cast<double>(update.number);
    const Float4 rates{static_cast<float>(1 - first_decay), static_cast<float>(1 - second_decay),
                       static_cast<float>(1 / (1 - std::pow(first_decay, number))),
                       static_cast<float>(1 / (1 - std::pow(second_decay, number)))};
    // The plain mean of the first batches leaves nothing of the initial statistics.
    const auto momentum = static_cast<float>(std::max(statistics_momentum, 1 / number));
    runtime_.launch(runtime_.kernel({"nn/train/update.cl"}, "update_parameters"), strips.rows,
                    {decayed_ / strip, learnt_ / strip, strips.rows, update.gradient_scale, rates,
                     update.learning_rate, 1 - update.learning_rate * update.weight_decay, momentum,
                     gradients_, moments_[0], moments_[1], values_});
}

SparseGraph Parameters::download_graph() const {
    const std::vector<float> flat = runtime_.download<float>(values_, size_);
    SparseGraph graph = graph_;
    for (const Slot& slot : slots_)
        std::copy_n(&flat[slot.offset], slot.size, (graph.layers[slot.layer].*slot.member).begin());
    return graph;
}

std::string Parameters::moment_name(const Slot& slot, std::size_t order) const {
    return fmt::format("{}.{}.{}_moment", graph_.layers[slot.layer].name,
                       slot.member == &Layer::weights ? "weight" : "bias", order == 0 ? "first" : "second");
}

Parameters::Moments Parameters::download_moments() const {
    Moments moments;
    for (std::size_t order = 0; order < moments_.size(); ++order) {
        const std::vector<float> flat = runtime_.download<float>(moments_[order], learnt_);
        for (const Slot& slot : slots_) {
            if (slot.offset < learnt_)
                moments[moment_name(slot, order)].assign(&flat[slot.offset], &flat[slot.offset] + slot.size);
        }
    }
    return moments;
}

std::vector<float> Parameters::flat_moment(const Moments* moments, std::size_t order) const {
    std::vector<float> flat(learnt_);
    const auto is_valid = [&](float value) { return std::isfinite(value) && (order == 0 || value >= 0); };
    for (const Slot& slot : slots_) {
        if (!moments || slot.offset >= learnt_) break;
        const std::string name = moment_name(slot, order);
        const auto found = moments->find(name);
        if (found == moments->end() || found->second.size() != slot.size ||
            !std::ranges::all_of(found->second, is_valid)) {
            fail(ErrorCode::invalid_data, "the checkpoint lacks the {} valid values of {}", slot.size,
                 in_quotes(name));
        }
        std::ranges::copy(found->second, &flat[slot.offset]);
    }
    return flat;
}

}  // namespace pointcl::nn
