#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <vector>

#include "nn/model/layers.hpp"
#include "nn/model/safetensors.hpp"

namespace pointcl::nn {

inline constexpr std::size_t max_width = 1 << 16;

/// Where a layer's tensors are, and what is known of it.
struct DenseSpec {
    std::string linear;       ///< The module that has `weight` and `bias`.
    std::string norm;         ///< The batch norm's module, or empty.
    std::string norm_alias;   ///< Another name for it, or empty.
    std::size_t inputs = 0;   ///< 0 leaves it to the file.
    std::size_t outputs = 0;  ///< Likewise.
    bool needs_bias = true;   ///< One that is there is always used.
    float negative_slope = 1;
};

/// The tensors of a PyTorch module, by their names after a prefix.
class Checkpoint {
public:
    Checkpoint(Safetensors& file, std::string prefix, double batch_norm_eps)
        : file_(file), prefix_(std::move(prefix)), batch_norm_eps_(batch_norm_eps) {}

    /// Whether any name starts so.
    [[nodiscard]] bool has(const std::string& start) const;

    /// One more than the highest N in the names that start with `stem`, N and a dot; 0 without any. So a
    /// layer that is missing from the middle still counts, and gets its error.
    [[nodiscard]] std::size_t end_of(const std::string& stem) const;

    /// The shape of a module's weight; empty if it is missing.
    [[nodiscard]] std::vector<std::size_t> weight_shape(const std::string& module) const;

    /// The second axis of that shape, or 0.
    [[nodiscard]] std::size_t inputs_of(const std::string& module) const;

    /// Throws, naming a module's weight and what it should be.
    [[noreturn]] void refuse_weight(const std::string& module, const std::string& expected) const;

    /// Null if the tensor is missing.
    [[nodiscard]] const Safetensors::Entry* find(const std::string& name) const;

    /// Throws, naming a tensor and what it should be.
    [[noreturn]] void refuse(const std::string& name, const std::string& expected) const;

    /// The values of a tensor that must have this shape.
    std::vector<float> floats(const std::string& name, const std::vector<std::size_t>& shape);

    void pass_over(const std::string& name) { used_.insert(name); }

    /// Reads a layer and folds its batch norm in.
    Dense dense(const DenseSpec& spec);

    /// Throws if a tensor belongs to no layer that was read: the network is then some other one.
    void require_all_used() const;

private:
    [[nodiscard]] std::string norm_tensor(const DenseSpec& spec, const char* part) const;
    [[nodiscard]] std::size_t agreed_outputs(const DenseSpec& spec) const;
    std::vector<double> per_output(const std::string& name, std::size_t outputs);

    Safetensors& file_;
    std::string prefix_;
    double batch_norm_eps_;
    std::set<std::string> used_;
};

}  // namespace pointcl::nn
