#include "nn/sliced/sliced_inference.hpp"

#include <algorithm>
#include <cstring>

#include "nn/run/rows.hpp"
#include "nn/run/sparse_network.hpp"
#include "nn/sliced/slice_pairs.hpp"
#include "nn/sparse/products.hpp"

namespace pointcl::nn {
namespace {

using Kind = SparseGraph::Kind;

const SparseNetwork& sliceable(const Network& network) {
    const SparseNetwork& sparse = sparse_of(network, "slices");
    const Plan& plan = sparse.setup().plan;
    const ModelInfo& info = plan.model().info();
    if (info.task == Task::classification || plan.graph().has_ground || info.sparse->grid != SiteGrid{}) {
        fail(ErrorCode::unsupported,
             "only a segmenter on a cubic grid of three dimensions, without a size, can run in slices");
    }
    for (const SparseGraph::Layer& layer : plan.graph().layers) {
        if (layer.kind == Kind::max_pool)
            fail(ErrorCode::unsupported, "layer {}: pooling cannot run in slices", in_quotes(layer.name));
    }
    const ReceptiveField field = receptive_field(plan.model());
    if (std::max(field.reach, field.period) > SlicedInference::most_coordinate)
        fail(ErrorCode::unsupported, "a network that sees {} sites far cannot run in slices", field.reach);
    return sparse;
}

}  // namespace

class SlicedInference::Pass {
public:
    explicit Pass(const Network& network)
        : owner_(network),
          network_(sliceable(owner_)),
          plan_(network_.setup().plan),
          runtime_(runtime_of(network_.setup().context)),
          lattice_(plan_.graph()),
          values_(plan_.output() + 1) {}

    void restart() {
        lattice_.clear();
        for (Value& value : values_) value.rows = 0;
        computed_rows = 0;
    }

    std::vector<float> add(std::span<const SiteKey> sites, std::span<const float> features,
                           std::int32_t end) {
        lattice_.add(sites, end);
        values_[0].end = end;
        const std::vector<RowRange> ranges = determine();
        return runtime_.stage("layers", [&] {
            const std::vector<PairLists> lists = upload_pairs(runtime_, lattice_, ranges);
            const Matrix given = scratch_rows(sites.size(), plan_.channels(0));
            runtime_.overwrite(given.buffer, features.size_bytes(), [&](std::byte* memory) {
                std::memcpy(memory, features.data(), features.size_bytes());
            });
            make_room();
            copy(runtime_, given, matrix(0).row_range(values_[0].rows, sites.size()));
            values_[0].rows += sites.size();

            const std::size_t returned = values_.back().rows;
            for (std::size_t i = 0; i < ranges.size(); ++i) run(plan_.steps()[i], ranges[i], lists[i]);
            const Matrix output =
                scratch_rows(values_.back().rows - returned, plan_.channels(plan_.output()));
            copy(runtime_, matrix(plan_.output()).row_range(returned, output.rows), output);
            return runtime_.download<float>(output.buffer, output.rows * output.columns);
        });
    }

    std::size_t computed_rows = 0;

private:
    struct Value {
        Matrix memory;         ///< None if it has a home in a join.
        std::size_t rows = 0;  ///< Those that are computed.
        std::int32_t end = 0;  ///< Its rows are determined up to this x.
    };

    Matrix scratch_rows(std::size_t rows, std::size_t columns) {
        return dense_matrix(runtime_.scratch(rows * columns * sizeof(float)), rows, columns);
    }

    /// A range for each step.
    std::vector<RowRange> determine() {
        std::vector<RowRange> ranges;
        for (const Step& step : plan_.steps()) {
            const SparseGraph::Layer& layer = plan_.layer(step);
            std::int32_t end = lattice_end;
            for (const std::size_t input : step.inputs) end = std::min(end, values_[input].end);
            if (reads_rules(layer)) end = lattice_.determined(layer, end);
            if (step.residual) end = std::min(end, values_[*step.residual].end);
            values_[step.result].end = end;
            ranges.push_back({&layer, values_[step.result].rows, lattice_.rows_before(layer.sites, end)});
        }
        return ranges;
    }

    void make_room() {
        const auto grow = [&](std::size_t index) {
            Matrix& memory = values_[index].memory;
            const std::size_t rows = lattice_.size(plan_.sites(index));
            if (plan_.home(index) || (memory.columns > 0 && rows <= memory.rows)) return;
            Matrix larger{
                {}, rows + rows / 2 + 1, plan_.channels(index), round_up(plan_.channels(index), strip)};
            larger.buffer = runtime_.allocate(larger.rows * larger.stride * sizeof(float));
            copy(runtime_, memory, larger.row_range(0, memory.rows));
            memory = larger;
        };
        grow(0);
        for (const Step& step : plan_.steps()) grow(step.result);
    }

    [[nodiscard]] Matrix matrix(std::size_t index) const {
        const std::optional<Home>& home = plan_.home(index);
        return home ? matrix(home->join).column_range(home->column, plan_.channels(index))
                    : values_[index].memory;
    }

    void run(const Step& step, const RowRange& range, const PairLists& lists) {
        if (range.begin == range.end) return;
        const auto part = [&](std::size_t index) {
            return matrix(index).row_range(range.begin, range.end - range.begin);
        };
        const StepWeights& weights = network_.weights(step);
        const Matrix residual = step.residual ? part(*step.residual) : Matrix{};
        if (reads_rules(*range.layer)) {
            multiply_fused(
                runtime_, lists, matrix(step.inputs[0]), *weights.convolution,
                matrix(step.result).row_range(0, range.end),
                {weights.bias, step.residual ? matrix(*step.residual) : Matrix{}, step.negative_slope});
        } else if (weights.convolution) {
            project(runtime_, GemmBackend::tiled, part(step.inputs[0]), *weights.convolution,
                    part(step.result), {weights.bias, residual, step.negative_slope});
        } else if (range.layer->kind == Kind::join) {
            join_parts(runtime_, plan_, step, part);
        } else {
            normalise_rows(runtime_, part(step.inputs[0]), weights.normal, residual, step.negative_slope,
                           part(step.result));
        }
        values_[step.result].rows = range.end;
        computed_rows += range.end - range.begin;
    }

    Network owner_;
    const SparseNetwork& network_;
    const Plan& plan_;
    Runtime& runtime_;
    GrowingLattice lattice_;
    std::vector<Value> values_;
};

SlicedInference::SlicedInference(const Network& network) : pass_(std::make_unique<Pass>(network)) {}
SlicedInference::SlicedInference(SlicedInference&&) noexcept = default;
SlicedInference::~SlicedInference() = default;

void SlicedInference::restart() {
    pass_->restart();
}

std::vector<float> SlicedInference::add(std::span<const SiteKey> sites, std::span<const float> features,
                                        std::int32_t end) {
    return pass_->add(sites, features, end);
}

std::size_t SlicedInference::computed_rows() const {
    return pass_->computed_rows;
}

}  // namespace pointcl::nn
