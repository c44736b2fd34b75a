#include "nn/model/sparse_tensors.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include <fmt/format.h>

#include "core/fail.hpp"

namespace pointcl::nn {
namespace {

/// For each stored tap, its number in a filter of `size`, whose taps count in C order.
std::vector<std::size_t> tap_places(const PerAxis& stored, const PerAxis& size, bool is_first_axis_fastest) {
    std::vector<std::size_t> places{0};
    std::vector<std::size_t> steps(size.size(), 1);
    for (std::size_t axis = size.size() - 1; axis > 0; --axis) steps[axis - 1] = steps[axis] * size[axis];
    for (std::size_t i = 0; i < size.size(); ++i) {
        const std::size_t axis = is_first_axis_fastest ? size.size() - 1 - i : i;
        std::vector<std::size_t> longer;
        for (const std::size_t place : places)
            for (int tap = size[axis] - stored[axis]; tap < size[axis]; ++tap)
                longer.push_back(place + tap * steps[axis]);
        places = std::move(longer);
    }
    return places;
}

}  // namespace

StoredConvolution::StoredConvolution(Checkpoint& checkpoint, Layout layout, const std::string& module,
                                     PerAxis size, bool is_linear, std::size_t inputs)
    : checkpoint_(checkpoint),
      layout_(layout),
      module_(module),
      size_(std::move(size)),
      is_linear_(is_linear),
      inputs_(inputs) {
    // PyTorch's own linear layer turns up in the networks of every library; MinkowskiEngine wraps it.
    const bool has_own = checkpoint.find(module + ".weight") || checkpoint.find(module + ".kernel");
    if (is_linear && !has_own && checkpoint.find(module + ".linear.weight")) module_ += ".linear";
    const std::size_t rank = checkpoint.weight_shape(module_).size();
    if (is_linear && rank == 2) layout_ = Layout::torch;
    weight_ = module_ + (layout_ == Layout::minkowski ? ".kernel" : ".weight");

    switch (layout_) {
        case Layout::pointcl:
            axes_ = {Axis::all_taps, Axis::inputs, Axis::outputs};
            break;
        case Layout::spconv:
            axes_ = {Axis::outputs, Axis::each_side, Axis::inputs};
            break;
        case Layout::spconv_2_0:
            axes_ = {Axis::each_side, Axis::outputs, Axis::inputs};
            break;
        case Layout::spconv_1:
            axes_ = {Axis::each_side, Axis::inputs, Axis::outputs};
            break;
        case Layout::minkowski:
            axes_ = {Axis::all_taps, Axis::inputs, Axis::outputs};
            if (is_linear) axes_.erase(axes_.begin());
            break;
        case Layout::torch:
            if (!is_linear) fail(ErrorCode::invalid_data, "the layout torch is for linear layers alone");
            axes_ = {Axis::outputs, Axis::inputs};
            if (rank > 2) axes_.insert(axes_.begin() + 1, Axis::each_side);
            break;
    }
}

std::vector<std::size_t> StoredConvolution::shape(std::size_t outputs, std::size_t taps) const {
    std::vector<std::size_t> result;
    for (const Axis axis : axes_) {
        if (axis == Axis::each_side) {
            result.insert(result.end(), size_.begin(), size_.end());
        } else {
            result.push_back(axis == Axis::outputs ? outputs : axis == Axis::inputs ? inputs_ : taps);
        }
    }
    return result;
}

std::size_t StoredConvolution::stored_taps() const {
    return std::accumulate(size_.begin(), size_.end(), std::size_t{1}, std::multiplies<>());
}

std::size_t StoredConvolution::outputs() const {
    const std::vector<std::size_t> wanted = shape(0, stored_taps());
    const auto place = static_cast<std::size_t>(std::ranges::find(wanted, 0) - wanted.begin());
    const Safetensors::Entry* entry = checkpoint_.find(weight_);
    if (entry && entry->shape.size() == wanted.size()) return entry->shape[place];
    std::vector<std::string> words;
    words.reserve(wanted.size());
    for (const std::size_t side : wanted) words.push_back(side ? std::to_string(side) : "outputs");
    checkpoint_.refuse(weight_, fmt::format("[{}]", fmt::join(words, ", ")));
}

void StoredConvolution::read(SparseGraph::Layer& layer, const PerAxis& size, std::size_t taps) const {
    const std::size_t outputs = layer.channels;
    if (checkpoint_.find(module_ + ".bias")) {
        const bool is_row = layout_ == Layout::minkowski;
        layer.bias = checkpoint_.floats(module_ + ".bias",
                                        is_row ? std::vector<std::size_t>{1, outputs} : std::vector{outputs});
    }
    if (layout_ == Layout::pointcl) {
        layer.weights = checkpoint_.floats(weight_, shape(outputs, taps));
        return;
    }
    const std::vector<float> stored = checkpoint_.floats(weight_, shape(outputs, stored_taps()));

    std::size_t tap_step = 0;
    std::size_t input_step = 0;
    std::size_t output_step = 0;
    std::size_t step = 1;
    for (auto axis = axes_.rbegin(); axis != axes_.rend(); ++axis) {
        (*axis == Axis::outputs ? output_step : *axis == Axis::inputs ? input_step : tap_step) = step;
        step *= *axis == Axis::outputs ? outputs : *axis == Axis::inputs ? inputs_ : stored_taps();
    }
    if (is_linear_ && layout_ != Layout::torch) {  // spconv takes the memory as [in, out], whatever the shape
        input_step = outputs;
        output_step = 1;
    }

    const std::vector<std::size_t> places = tap_places(size_, size, layout_ == Layout::minkowski);
    layer.weights.assign(taps * inputs_ * outputs, 0);
    for (std::size_t tap = 0; tap < places.size(); ++tap) {
        for (std::size_t i = 0; i < inputs_; ++i) {
            for (std::size_t o = 0; o < outputs; ++o) {
                // Weight decay leaves dead channels with subnormal weights, which are very slow on a CPU.
                const float value = stored[tap * tap_step + i * input_step + o * output_step];
                if (std::isnormal(value)) layer.weights[(places[tap] * inputs_ + i) * outputs + o] = value;
            }
        }
    }
}

void read_batch_norm(Checkpoint& checkpoint, SparseGraph::Layer& layer) {
    const bool is_wrapped =
        !checkpoint.find(layer.name + ".running_mean") && checkpoint.has(layer.name + ".bn.");
    const std::string module = layer.name + (is_wrapped ? ".bn." : ".");
    const std::vector shape{layer.channels};
    layer.mean = checkpoint.floats(module + "running_mean", shape);
    layer.variance = checkpoint.floats(module + "running_var", shape);
    if (checkpoint.find(module + "weight") || checkpoint.find(module + "bias")) {  // it may have neither
        layer.weights = checkpoint.floats(module + "weight", shape);
        layer.bias = checkpoint.floats(module + "bias", shape);
    }
    checkpoint.pass_over(module + "num_batches_tracked");
    if (const float least = std::ranges::min(layer.variance); least < 0)
        fail(ErrorCode::invalid_data, "its running_var holds the negative variance {}", least);
}

}  // namespace pointcl::nn
