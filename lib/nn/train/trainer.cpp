#include <cmath>

#include <fmt/ranges.h>

#include <pointcl/training.hpp>

#include "nn/model/json.hpp"
#include "nn/run/rows.hpp"
#include "nn/train/loss.hpp"
#include "nn/train/training_pass.hpp"
#include "runtime/array.hpp"

namespace pointcl {
namespace {

constexpr std::string_view operation = "train";
constexpr int checkpoint_version = 1;

/// A checkpoint's description.
struct History {
    std::uint64_t steps = 0;
    std::string note;
};

std::string describe(const History& history) {
    try {
        return nn::Json{{"version", checkpoint_version}, {"steps", history.steps}, {"note", history.note}}
            .dump();
    } catch (const nn::Json::type_error&) {
        fail(ErrorCode::invalid_argument, "train: a checkpoint's note must be UTF-8");
    }
}

History parse_history(const std::string& description) {
    if (description.empty()) fail(ErrorCode::invalid_data, "it is a model, and no checkpoint");
    nn::Json json = nn::parse_object(description, "the checkpoint's description");
    if (json["version"] != checkpoint_version) {
        fail(ErrorCode::unsupported, "the checkpoint has version {}, and this build reads {}",
             nn::in_quotes(json["version"].dump()), checkpoint_version);
    }
    if (!json["steps"].is_number_unsigned() || json["steps"] > INT64_MAX || !json["note"].is_string())
        fail(ErrorCode::invalid_data, "the checkpoint's description lacks its steps or its note");
    return {json["steps"], json["note"]};
}

void require_rate(float value, std::string_view name) {
    if (!std::isfinite(value) || value < 0)
        fail(ErrorCode::invalid_argument, "train: the {} must be finite and at least 0, not {}", name, value);
}

void require_labels(const nn::SparseSetup& setup, const Sites& sites, const Array& labels) {
    require_same_context(setup.context, context_of(labels), operation);
    const bool classifies = setup.plan.model().info().task == Task::classification;
    const Shape wanted{classifies ? sites.offsets().size() - 1 : sites.size()};
    if (labels.type() != DataType::int32 || labels.shape() != wanted) {
        fail(ErrorCode::invalid_argument, "train: the labels must be int32 {}, one for each {}, not {} {}",
             wanted, classifies ? "cloud" : "site", name_of(labels.type()), labels.shape());
    }
}

}  // namespace

/// The runtime's stage guards what changes.
struct Trainer::Impl {
    Impl(const Context& context, const Model& model, const TrainerOptions& options,
         const nn::Parameters::Moments* moments = nullptr)
        : setup(context, model, options.network, operation),
          runtime(runtime_of(context)),
          loss(runtime, model.info(), options),
          parameters(runtime, setup.plan.graph(), moments),
          weight_decay(options.weight_decay) {
        require_rate(weight_decay, "weight decay");
    }

    nn::SparseSetup setup;
    Runtime& runtime;
    nn::Loss loss;
    nn::Parameters parameters;
    float weight_decay;
    History history;
};

Trainer::Trainer(const Context& context, const Model& model, const TrainerOptions& options)
    : impl_(runtime_of(context).stage("upload",
                                      [&] { return std::make_shared<Impl>(context, model, options); })) {}

Trainer::Trainer(const Context& context, const std::filesystem::path& checkpoint,
                 const TrainerOptions& options) {
    const Model model(checkpoint);
    const nn::TrainingState state = nn::read_training_state(checkpoint);
    try {
        History history = parse_history(state.description);
        impl_ = runtime_of(context).stage(
            "upload", [&] { return std::make_shared<Impl>(context, model, options, &state.tensors); });
        impl_->history = std::move(history);
    } catch (const Error& error) {
        if (error.code() != ErrorCode::invalid_data && error.code() != ErrorCode::unsupported) throw;
        fail(error.code(), "{}: {}", checkpoint.string(), error.what());
    }
}

StepResult Trainer::step(const Sites& sites, const Array& features, const Array& labels,
                         const StepOptions& options) {
    Impl& self = *impl_;
    Runtime& runtime = self.runtime;
    self.setup.require_input(sites, features);
    require_labels(self.setup, sites, labels);
    require_rate(options.learning_rate, "learning rate");
    if (labels.size() == 0) return {};
    return runtime.stage(operation, [&] {
        const Matrix input = matrix_of(features);
        nn::require_finite(runtime, input, operation);
        nn::TrainingPass pass(self.setup, self.parameters, sites, input, options.seed);
        nn::BatchLoss loss = runtime.stage("forward", [&] { return self.loss.of(pass.forward(), labels); });
        if (loss.weight == 0) return loss.result;
        runtime.stage("backward", [&] { pass.backward(std::move(loss.gradient)); });
        runtime.stage("update", [&] {
            self.parameters.update({self.history.steps + 1, static_cast<float>(1 / loss.weight),
                                    options.learning_rate, self.weight_decay});
        });
        ++self.history.steps;
        return loss.result;
    });
}

Model Trainer::model() const {
    return impl_->runtime.stage("download", [&] {
        return nn::with_graph(impl_->setup.plan.model(), impl_->parameters.download_graph());
    });
}

void Trainer::save(const std::filesystem::path& checkpoint, const std::string& note) const {
    const auto [trained, state] = impl_->runtime.stage("download", [&] {
        return std::pair(model(), nn::TrainingState{describe({impl_->history.steps, note}),
                                                    impl_->parameters.download_moments()});
    });
    nn::save_checkpoint(trained, state, checkpoint);
}

const std::string& Trainer::note() const {
    return impl_->history.note;
}

}  // namespace pointcl
