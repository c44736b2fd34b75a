#include "nn/model/checkpoint.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>

#include <fmt/format.h>

#include "core/fail.hpp"
#include "nn/model/in_quotes.hpp"
#include "nn/model/metadata.hpp"

namespace pointcl::nn {
namespace {

/// [outputs, inputs], and the unit axes of a convolution.
bool is_matrix(const std::vector<std::size_t>& shape) {
    return shape.size() >= 2 && shape[0] > 0 && shape[1] > 0 &&
           std::all_of(shape.begin() + 2, shape.end(), [](std::size_t size) { return size == 1; });
}

std::string size_or(std::size_t size, const char* unknown) {
    return size ? std::to_string(size) : unknown;
}

}  // namespace

const Safetensors::Entry* Checkpoint::find(const std::string& name) const {
    const auto found = file_.tensors().find(prefix_ + name);
    return found == file_.tensors().end() ? nullptr : &found->second;
}

bool Checkpoint::has(const std::string& start) const {
    const auto next = file_.tensors().lower_bound(prefix_ + start);
    return next != file_.tensors().end() && next->first.starts_with(prefix_ + start);
}

std::size_t Checkpoint::end_of(const std::string& stem) const {
    const std::string start = prefix_ + stem;
    std::size_t end = 0;
    for (auto at = file_.tensors().lower_bound(start);
         at != file_.tensors().end() && at->first.starts_with(start); ++at) {
        const std::string& name = at->first;
        std::uint16_t number = 0;
        const auto [rest, error] = std::from_chars(&name[start.size()], name.data() + name.size(), number);
        if (error == std::errc{} && *rest == '.') end = std::max<std::size_t>(end, number + 1);
    }
    return end;
}

std::vector<std::size_t> Checkpoint::weight_shape(const std::string& module) const {
    const Safetensors::Entry* entry = find(module + ".weight");
    return entry ? entry->shape : std::vector<std::size_t>{};
}

std::size_t Checkpoint::inputs_of(const std::string& module) const {
    const std::vector<std::size_t> shape = weight_shape(module);
    return shape.size() < 2 ? 0 : shape[1];
}

void Checkpoint::refuse(const std::string& name, const std::string& expected) const {
    const Safetensors::Entry* entry = find(name);
    if (!entry)
        fail(ErrorCode::invalid_data, "tensor {} is missing; expected {}", in_quotes(prefix_ + name),
             expected);
    const auto axes = std::span(entry->shape).first(std::min<std::size_t>(entry->shape.size(), 8));
    fail(ErrorCode::invalid_data, "tensor {} has the shape [{}]; expected {}", in_quotes(prefix_ + name),
         fmt::join(axes, ", "), expected);
}

void Checkpoint::refuse_weight(const std::string& module, const std::string& expected) const {
    refuse(module + ".weight", expected);
}

std::string Checkpoint::norm_tensor(const DenseSpec& spec, const char* part) const {
    const bool aliased = !spec.norm_alias.empty() && !find(spec.norm + part) &&
                         (find(spec.norm_alias + part) || !has(spec.norm + "."));
    return (aliased ? spec.norm_alias : spec.norm) + part;
}

/// The width that most of a layer's tensors have, so that an error blames the odd one.
std::size_t Checkpoint::agreed_outputs(const DenseSpec& spec) const {
    std::vector<std::size_t> votes;
    for (const char* part : {".weight", ".bias", ".running_mean", ".running_var"}) {
        for (const std::string& name : {spec.linear + part, norm_tensor(spec, part)}) {
            const Safetensors::Entry* entry = find(name);
            if (entry && !entry->shape.empty()) votes.push_back(entry->shape[0]);
        }
    }
    if (votes.empty()) return 0;
    return std::ranges::max(votes, {}, [&](std::size_t vote) { return std::ranges::count(votes, vote); });
}

std::vector<double> Checkpoint::per_output(const std::string& name, std::size_t outputs) {
    const Safetensors::Entry* entry = find(name);
    if (!entry || entry->shape != std::vector{outputs}) refuse(name, fmt::format("[{}]", outputs));
    return file_.values(prefix_ + name);
}

std::vector<float> Checkpoint::floats(const std::string& name, const std::vector<std::size_t>& shape) {
    const Safetensors::Entry* entry = find(name);
    if (!entry || entry->shape != shape) refuse(name, fmt::format("[{}]", fmt::join(shape, ", ")));
    used_.insert(name);
    const std::vector<double> values = file_.values(prefix_ + name);
    if (std::ranges::any_of(values, [](double x) { return std::abs(x) > std::numeric_limits<float>::max(); }))
        fail(ErrorCode::invalid_data, "tensor {} has values too large for float32",
             in_quotes(prefix_ + name));
    return {values.begin(), values.end()};
}

Dense Checkpoint::dense(const DenseSpec& spec) {
    const std::string weight_name = spec.linear + ".weight";
    const std::vector<std::size_t> shape = weight_shape(spec.linear);
    const std::size_t outputs = spec.outputs ? spec.outputs : agreed_outputs(spec);
    if (!is_matrix(shape) || shape[0] != outputs || (spec.inputs && shape[1] != spec.inputs))
        refuse(weight_name, fmt::format("[{}, {}], with or without unit axes after it",
                                        size_or(outputs, "outputs"), size_or(spec.inputs, "inputs")));
    const std::size_t inputs = shape[1];
    if (std::max(inputs, outputs) > max_width)
        fail(ErrorCode::unsupported, "tensor {} is {} channels wide; the limit is {}",
             in_quotes(prefix_ + weight_name), std::max(inputs, outputs), max_width);

    used_.insert({weight_name, spec.linear + ".bias"});
    for (const char* part : {".weight", ".bias", ".running_mean", ".running_var", ".num_batches_tracked"})
        used_.insert({spec.norm + part, spec.norm_alias + part});

    const std::vector<double> weights = file_.values(prefix_ + weight_name);
    std::vector<double> bias = spec.needs_bias || find(spec.linear + ".bias")
                                   ? per_output(spec.linear + ".bias", outputs)
                                   : std::vector<double>(outputs);
    std::vector<double> scale(outputs, 1);
    if (!spec.norm.empty()) {
        scale = per_output(norm_tensor(spec, ".weight"), outputs);
        const std::vector<double> shift = per_output(norm_tensor(spec, ".bias"), outputs);
        const std::vector<double> mean = per_output(norm_tensor(spec, ".running_mean"), outputs);
        const std::vector<double> variance = per_output(norm_tensor(spec, ".running_var"), outputs);
        for (std::size_t o = 0; o < outputs; ++o) {
            if (variance[o] < 0)
                fail(ErrorCode::invalid_data, "tensor {} holds the negative variance {}",
                     in_quotes(prefix_ + norm_tensor(spec, ".running_var")), variance[o]);
            scale[o] /= std::sqrt(variance[o] + batch_norm_eps_);
            bias[o] = (bias[o] - mean[o]) * scale[o] + shift[o];
        }
    }

    const auto narrowed = [&](double value) {
        if (!(std::abs(value) <= std::numeric_limits<float>::max()))
            fail(ErrorCode::invalid_data, "layer {} has values too large for float32",
                 in_quotes(prefix_ + spec.linear));
        // Weight decay leaves dead channels with subnormal weights, which are very slow on a CPU.
        return std::abs(value) < std::numeric_limits<float>::min() ? 0.0F : static_cast<float>(value);
    };
    Dense layer{.inputs = inputs, .outputs = outputs, .negative_slope = spec.negative_slope};
    layer.weights.reserve(weights.size());
    for (std::size_t o = 0; o < outputs; ++o) {
        for (std::size_t i = 0; i < inputs; ++i)
            layer.weights.push_back(narrowed(weights[o * inputs + i] * scale[o]));
        layer.bias.push_back(narrowed(bias[o]));
    }
    return layer;
}

void Checkpoint::require_all_used() const {
    const bool is_checkpoint = file_.metadata().contains(training_key);
    for (const auto& [name, entry] : file_.tensors()) {
        if (is_checkpoint && name.starts_with(training_prefix)) continue;
        if (name.starts_with(prefix_) && !used_.contains(name.substr(prefix_.size())))
            fail(ErrorCode::unsupported,
                 "tensor {} belongs to no known layer; if the network does not use it, save the file without "
                 "it",
                 in_quotes(name));
    }
}

}  // namespace pointcl::nn
