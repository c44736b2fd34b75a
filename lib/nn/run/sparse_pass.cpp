#include "nn/run/sparse_pass.hpp"

#include <fmt/ranges.h>

#include "nn/run/rows.hpp"
#include "primitives/gemm.hpp"
#include "runtime/array.hpp"

namespace pointcl::nn {

using Kind = SparseGraph::Kind;

SparseSetup::SparseSetup(const Context& on, const Model& model, const NetworkOptions& options,
                         std::string_view operation_name)
    : context(on),
      operation(operation_name),
      plan(model, operation),
      method(options.convolution),
      backend(choose_backend(runtime_of(context), options.backend)),
      linear_backend(method == ConvolutionMethod::gathered ? backend : GemmBackend::tiled) {}

void SparseSetup::require_input(const Sites& sites, const Array& features) const {
    require_sites(context, plan, sites, operation);
    require_same_context(context, context_of(features), operation);
    const Shape wanted{sites.size(), plan.channels(0)};
    if (features.type() != DataType::float32 || features.shape() != wanted) {
        fail(ErrorCode::invalid_argument, "{}: layer {} takes float32 {}, a row for each site, not {} {}",
             operation, in_quotes(plan.graph().layers.front().name), wanted, name_of(features.type()),
             features.shape());
    }
}

void join_parts(Runtime& runtime, const Plan& plan, const Step& step,
                const std::function<Matrix(std::size_t)>& value) {
    std::size_t column = 0;
    for (const std::size_t part : step.inputs) {
        const std::optional<Home>& home = plan.home(part);
        if (!home || home->join != step.result || home->column != column)
            copy(runtime, value(part), value(step.result).column_range(column, plan.channels(part)));
        column += plan.channels(part);
    }
}

SparsePass::SparsePass(const SparseSetup& setup, const Sites& sites, const Matrix& features,
                       std::uint64_t seed)
    : setup_(setup),
      plan_(setup.plan),
      runtime_(runtime_of(setup.context)),
      books_(runtime_, plan_, sites, seed, setup.operation),
      values_(plan_.output() + 1) {
    naming(setup.operation, plan_.graph().layers.front(), [&] { value(0); });
    const Matrix& input = value(0);
    copy(runtime_, features, input.row_range(0, features.rows));
    if (plan_.graph().has_ground) copy(runtime_, {}, input.row_range(features.rows, 1));
}

void SparsePass::walk(bool backwards, const std::function<void(const Step&)>& work) {
    // Waiting now and then keeps the progress true, and has the driver free what was dropped.
    constexpr std::size_t most_queued_values = 1 << 22;
    const std::vector<Step>& steps = plan_.steps();
    std::size_t queued = 0;
    for (std::size_t done = 0; done < steps.size(); ++done) {
        const Step& step = steps[backwards ? steps.size() - 1 - done : done];
        runtime_.step(static_cast<double>(done) / static_cast<double>(steps.size()),
                      [&] { naming(setup_.operation, plan_.layer(step), [&] { work(step); }); });
        queued += rows(step.result) * plan_.channels(step.result);
        if (queued < most_queued_values) continue;
        runtime_.finish();
        queued = 0;
    }
}

void SparsePass::run(const Step& step, const StepWeights& weights, Buffer* winners) {
    const Kind kind = plan_.layer(step).kind;
    const Matrix& in = value(step.inputs.front());
    const Matrix& out = value(step.result);
    if (weights.convolution) {
        convolve(step, *weights.convolution, out, {weights.bias, residual(step), step.negative_slope});
    } else if (kind == Kind::max_pool) {
        max_pool(runtime_, convolution(step).rules, plan_.graph().has_ground, in, out, winners);
    } else if (kind == Kind::join) {
        join_parts(runtime_, plan_, step, [&](std::size_t index) { return value(index); });
    } else if (kind == Kind::output) {
        pick_rows(runtime_, in, rows_of_clouds(step), out);
    } else {
        normalise_rows(runtime_, in, weights.normal, residual(step), step.negative_slope, out);
    }
}

void SparsePass::convolve(const Step& step, const ConvolutionWeights& weights, const Matrix& out,
                          const Finish& finish) {
    const Matrix& in = value(step.inputs.front());
    if (plan_.layer(step).kind == Kind::linear) {
        project(runtime_, setup_.linear_backend, in, weights, out, finish);
    } else {
        nn::convolve(runtime_, convolution(step), in, weights, out, finish);
    }
}

const Matrix& SparsePass::value(std::size_t index) {
    if (!values_[index]) {
        const std::optional<Home>& home = plan_.home(index);
        values_[index] = home ? value(home->join).column_range(home->column, plan_.channels(index))
                              : scratch_matrix(runtime_, rows(index), plan_.channels(index));
    }
    return *values_[index];
}

bool SparsePass::is_for_clouds(std::size_t index) const {
    return index > 0 && plan_.graph().layers[index - 1].kind == Kind::output;
}

std::size_t SparsePass::active_rows(std::size_t index) const {
    if (is_for_clouds(index)) return books_.clouds();
    return books_.sites(plan_.sites(index)).size();
}

std::size_t SparsePass::rows(std::size_t index) const {
    return active_rows(index) + (plan_.graph().has_ground && !is_for_clouds(index) ? 1 : 0);
}

Convolution SparsePass::convolution(const Step& step) const {
    return {books_.of(plan_.layer(step)), plan_.graph().has_ground, setup_.method, setup_.backend};
}

Buffer SparsePass::rows_of_clouds(const Step& step) const {
    const Offsets& offsets = books_.sites(plan_.sites(step.inputs.front())).offsets();
    const std::int64_t without_site = plan_.graph().has_ground ? offsets.back() : -1;
    std::vector<std::int32_t> picks(books_.clouds());
    for (std::size_t cloud = 0; cloud < picks.size(); ++cloud) {
        const bool has_site = offsets[cloud] < offsets[cloud + 1];
        picks[cloud] = static_cast<std::int32_t>(has_site ? offsets[cloud] : without_site);
    }
    return runtime_.upload(picks);
}

}  // namespace pointcl::nn
