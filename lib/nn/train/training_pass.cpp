#include "nn/train/training_pass.hpp"

#include <utility>

#include "nn/run/rows.hpp"

namespace pointcl::nn {
namespace {

using Kind = SparseGraph::Kind;

/// Whether the activation's input was more than a batch norm's result, which can be found again.
bool gate_reads_result(const Step& step) {
    return step.negative_slope != 1 && (step.residual || !step.norm);
}

}  // namespace

TrainingPass::TrainingPass(const SparseSetup& setup, const Parameters& parameters, const Sites& sites,
                           const Matrix& features, std::uint64_t seed)
    : runtime_(runtime_of(setup.context)),
      setup_(setup),
      plan_(setup.plan),
      parameters_(parameters),
      pass_(setup, sites, features, seed),
      is_kept_(plan_.output() + 1),
      traces_(is_kept_.size()),
      gradients_(is_kept_.size()) {
    for (const Step& step : plan_.steps()) {
        if (convolves(plan_.layer(step))) is_kept_[step.inputs.front()] = true;
        if (gate_reads_result(step)) is_kept_[step.result] = true;
    }
}

Matrix TrainingPass::forward() {
    pass_.walk(false, [&](const Step& step) {
        step_forward(step);
        for (const std::size_t value : step.last_uses)
            if (!is_kept_[value]) pass_.release(value);
    });
    return pass_.value(plan_.output());
}

void TrainingPass::step_forward(const Step& step) {
    Trace& trace = traces_[step.result];
    StepWeights weights;
    if (const SparseGraph::Layer& layer = plan_.layer(step); convolves(layer)) {
        const LayerTensors tensors = parameters_.values(step.layer);
        weights = {ConvolutionWeights(tensors.weights, plan_.taps(layer), false), tensors.bias};
    }
    if (!step.norm) return pass_.run(step, weights, &trace.winners);

    trace.norm_input = weights.convolution ? matrix_like(step.result) : pass_.value(step.inputs.front());
    if (weights.convolution) pass_.convolve(step, *weights.convolution, trace.norm_input, {weights.bias});
    trace.normal = measure_batch(runtime_, trace.norm_input, pass_.active_rows(step.result),
                                 plan_.graph().layers[*step.norm].eps, parameters_.values(*step.norm),
                                 parameters_.gradients(*step.norm));
    normalise_rows(runtime_, trace.norm_input, trace.normal, pass_.residual(step), step.negative_slope,
                   pass_.value(step.result));
}

void TrainingPass::backward(Matrix output_gradient) {
    gradients_[plan_.output()].push_back(std::move(output_gradient));
    pass_.walk(true, [&](const Step& step) {
        if (!gradients_[step.result].empty()) step_backward(step);
    });
}

void TrainingPass::step_backward(const Step& step) {
    const Matrix gradient = undo_finish(step);
    const Trace trace = std::exchange(traces_[step.result], {});
    pass_.release(step.result);
    const SparseGraph::Layer& layer = plan_.layer(step);
    if (convolves(layer)) {
        undo_convolution(step, gradient);
    } else if (layer.kind == Kind::max_pool) {
        max_pool_backward(runtime_, pass_.convolution(step).rules, plan_.graph().has_ground, trace.winners,
                          gradient, new_gradient(step.inputs.front()));
    } else if (layer.kind == Kind::join) {
        undo_join(step, gradient);
    } else if (layer.kind == Kind::output) {
        undo_output(step, gradient);
    } else {
        gradients_[step.inputs.front()].push_back(gradient);
    }
}

Gate TrainingPass::gate_of(const Step& step) {
    std::vector<Matrix> terms = std::exchange(gradients_[step.result], {});
    for (; terms.size() > 2; terms.pop_back()) {
        const Matrix sum = matrix_like(step.result);
        normalise_rows(runtime_, terms.front(), {}, terms.back(), 1, sum);
        terms.front() = sum;
    }
    terms.resize(2);
    const Trace& trace = traces_[step.result];
    const Matrix result = gate_reads_result(step) ? pass_.value(step.result) : Matrix{};
    return {terms[0], terms[1], step.negative_slope, result, trace.norm_input, trace.normal};
}

/// Goes back through the activation, the addition, the batch norm and the bias.
Matrix TrainingPass::undo_finish(const Step& step) {
    const bool has_convolution = convolves(plan_.layer(step));
    const std::size_t sites = pass_.active_rows(step.result);
    Gate gate = gate_of(step);

    GateResults results;
    if (has_convolution) results.bias_gradient = parameters_.gradients(step.layer).bias;
    if (step.norm) {
        const LayerTensors norm = parameters_.gradients(*step.norm);
        results.scale_gradient = norm.weights;
        results.shift_gradient = norm.bias;
    }
    // A batch norm alone passes the gate again, which is cheaper than storing what came through.
    const bool changes = step.negative_slope != 1 || gate.other_gradient.rows > 0;
    const bool stores = changes && (step.residual || !step.norm);
    if (stores) results.gated = matrix_like(step.result);
    pass_gate(runtime_, gate, sites, results);
    if (stores) gate = {.gradient = results.gated, .in = gate.in, .normal = gate.normal};

    if (step.residual) gradients_[*step.residual].push_back(gate.gradient);
    if (!step.norm) return gate.gradient;
    Matrix gradient = has_convolution ? gate.in : matrix_like(step.result);
    normalise_backward(runtime_, gate, sites, gradient);
    return gradient;
}

void TrainingPass::undo_convolution(const Step& step, const Matrix& gradient) {
    const std::size_t input = step.inputs.front();
    const Matrix in_gradient = input == 0 ? Matrix{} : new_gradient(input);
    const Matrix weights = parameters_.values(step.layer).weights;
    const Matrix weight_gradient = parameters_.gradients(step.layer).weights;
    if (plan_.layer(step).kind == Kind::linear) {
        project_backward(runtime_, setup_.linear_backend, pass_.value(input), weights, gradient, in_gradient,
                         weight_gradient);
    } else {
        convolve_backward(runtime_, pass_.convolution(step), pass_.value(input), weights, gradient,
                          in_gradient, weight_gradient);
    }
}

void TrainingPass::undo_join(const Step& step, const Matrix& gradient) {
    std::size_t column = 0;
    for (const std::size_t part : step.inputs) {
        const Matrix columns = gradient.column_range(column, plan_.channels(part));
        if (column % strip == 0) {
            gradients_[part].push_back(columns);
        } else {
            copy(runtime_, columns, new_gradient(part));
        }
        column += columns.columns;
    }
}

void TrainingPass::undo_output(const Step& step, const Matrix& gradient) {
    const std::size_t input = step.inputs.front();
    require_loop_steps(runtime_, gradient.rows, "the ground state's gradient");
    const Buffer picks = pass_.rows_of_clouds(step);
    launch_blocks(runtime_, "nn/train/backward.cl", "return_picked_rows", gradient,
                  arguments(gradient.rows, pass_.active_rows(input), plan_.graph().has_ground, gradient,
                            picks, new_gradient(input)));
}

Matrix TrainingPass::matrix_like(std::size_t value) {
    return scratch_matrix(runtime_, pass_.rows(value), plan_.channels(value));
}

Matrix TrainingPass::new_gradient(std::size_t value) {
    return gradients_[value].emplace_back(matrix_like(value));
}

}  // namespace pointcl::nn
