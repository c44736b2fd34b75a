#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "nn/graph/graph.hpp"
#include "primitives/matrix.hpp"

namespace pointcl::nn {

/// As in SparseGraph::Layer. Those that a layer lacks have no buffer.
struct LayerTensors {
    Matrix weights;
    Matrix bias;
    Matrix mean;
    Matrix variance;
};

struct Update {
    std::uint64_t number = 0;  ///< From 1.
    float gradient_scale = 1;
    float learning_rate = 0;
    float weight_decay = 0;
};

/// All that training changes, in one buffer, with buffers of the same layout for gradients and moments. Each
/// tensor starts on a strip, and is padded with zeros. Use it inside a stage.
class Parameters {
public:
    using Moments = std::map<std::string, std::vector<float>>;

    /// The graph must outlive it. Without moments they start at zero.
    Parameters(Runtime& runtime, const SparseGraph& graph, const Moments* moments);

    [[nodiscard]] LayerTensors values(std::size_t layer) const { return tensors(values_, layer); }
    /// In place of a gradient, a running statistic has the batch's.
    [[nodiscard]] LayerTensors gradients(std::size_t layer) const { return tensors(gradients_, layer); }

    /// Throws, and changes nothing, unless all gradients are finite.
    void update(const Update& update);

    [[nodiscard]] SparseGraph download_graph() const;
    [[nodiscard]] Moments download_moments() const;

private:
    using Member = std::vector<float> SparseGraph::Layer::*;

    struct Slot {
        std::size_t layer = 0;
        Member member = nullptr;
        std::size_t offset = 0;
        std::size_t size = 0;
    };

    /// Gives a slot to that member of every convolution, or of every other layer.
    void add_slots(Member member, bool of_convolutions);
    [[nodiscard]] LayerTensors tensors(const Buffer& buffer, std::size_t layer) const;
    [[nodiscard]] std::string moment_name(const Slot& slot, std::size_t order) const;
    [[nodiscard]] std::vector<float> flat_moment(const Moments* moments, std::size_t order) const;

    Runtime& runtime_;
    const SparseGraph& graph_;
    std::vector<Slot> slots_;
    /// The weights of convolutions come first, then the rest of what is learnt, then the running statistics.
    std::size_t decayed_ = 0;
    std::size_t learnt_ = 0;
    std::size_t size_ = 0;
    Buffer values_;
    Buffer gradients_;
    std::array<Buffer, 2> moments_;
};

}  // namespace pointcl::nn
