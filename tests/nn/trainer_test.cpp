#include <algorithm>
#include <cmath>
#include <random>

#include "nn/lattice_trial.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace pointcl::test::lattice {
namespace {

constexpr ErrorCode invalid = ErrorCode::invalid_argument;

/// The share of the labelled rows whose greatest score is their label's.
double accuracy_of(const std::vector<float>& logits, const std::vector<int>& labels) {
    const std::size_t width = logits.size() / labels.size();
    double correct = 0;
    for (std::size_t row = 0; row < labels.size(); ++row) {
        const float* scores = &logits[(row + 1) * width - classes];
        correct += std::max_element(scores, scores + classes) - scores == labels[row];
    }
    return correct / static_cast<double>(labels.size() - std::ranges::count(labels, -1));
}

/// Clouds in a square grid, each a line of five sites: level, upright or slanted, by its class.
struct Lines {
    static constexpr int side = 14;
    static constexpr int length = 5;

    Lines(std::size_t clouds, unsigned seed) {
        std::mt19937 random(seed);
        for (std::size_t cloud = 0; cloud < clouds; ++cloud) {
            const auto draw = [&](unsigned count) { return static_cast<int>(random() % count); };
            const int label = labels.emplace_back(draw(classes));
            const int x = draw(side - length + 1);
            const int y = draw(side - length + 1);
            for (int i = 0; i < length; ++i) {
                coordinates.insert(coordinates.end(), {x + (label != 1 ? i : 0), y + (label != 0 ? i : 0)});
                site_labels.push_back(label);
            }
            offsets.push_back(std::ssize(site_labels));
        }
    }

    [[nodiscard]] Sites sites(const Context& context) const {
        return Sites(Array::upload(context, coordinates, {site_labels.size(), 2}), grid, offsets);
    }
    [[nodiscard]] Array features(const Context& context) const {
        return Array::upload(context, std::vector<float>(site_labels.size(), 1), {site_labels.size(), 1});
    }

    SiteGrid grid{2, Lattice::cubic, {side}};
    std::vector<std::int32_t> coordinates;
    Offsets offsets{0};
    std::vector<int> labels;
    std::vector<int> site_labels;
};

TEST_CASE("training learns the direction of lines that it never saw") {
    const Context& context = shared_context();
    const Lines test(150, 1000);
    for (const std::string notation : {"8C2-MP3/2-16C2-MP3/2-16C2-output", "unet:8-12"}) {
        CAPTURE(notation);
        const auto labels = notation.starts_with("unet") ? &Lines::site_labels : &Lines::labels;
        const auto accuracy = [&](const Model& model) {
            const Array logits = infer(Network(context, model), test.sites(context), test.features(context));
            return accuracy_of(logits.download<float>(), test.*labels);
        };
        Trainer trainer(context,
                        make_model({notation, 1, {"level", "upright", "slanted"}, {.grid = test.grid}}));
        CHECK(accuracy(trainer.model()) < 0.7);
        for (unsigned step = 0; step < 80; ++step) {
            const Lines batch(24, step);
            trainer.step(batch.sites(context), batch.features(context), Array::upload(context, batch.*labels),
                         {.learning_rate = step < 60 ? 0.02F : 0.002F});
        }
        CHECK(accuracy(trainer.model()) > 0.97);
    }
}

TEST_CASE("a step counts the labelled rows and those that were right") {
    const Trial trial(padded_unet());
    Trainer trainer(shared_context(), trial.model);
    const StepResult result = trial.step(shared_context(), trainer);
    const std::vector<double> logits = evaluate(trial.network, trial.clouds, true).output;
    CHECK(result.labelled == 40);
    CHECK(result.correct == std::lround(40 * accuracy_of({logits.begin(), logits.end()}, trial.labels())));
    CHECK(result.loss == doctest::Approx(reference::cross_entropy(logits, trial.labels(), {1, 1, 1}, 0)));
}

TEST_CASE("each step is AdamW's, and only the weights of convolutions decay") {
    constexpr float rate = 0.01F;
    constexpr float decay = 0.5F;
    const Trial trial(paper(2, false, {5, 19}, true));
    Trainer trainer(shared_context(), trial.model, {.weight_decay = decay});
    Tensors before = tensors_in(checkpoint_of(trainer));
    for (int step = 1; step <= 3; ++step) {
        trial.step(shared_context(), trainer, {rate});
        Tensors after = tensors_in(checkpoint_of(trainer));
        for (const LatticeLayer& layer : trial.network.layers) {
            for (const std::string tensor : {"weight", "bias"}) {
                const std::string name = layer.name + "." + tensor;
                const std::string first = "training." + name + ".first_moment";
                const std::string second = "training." + name + ".second_moment";
                const double kept =
                    tensor == "weight" && layer.kind != Kind::batch_norm ? 1 - rate * decay : 1;
                std::vector<double> values;
                std::vector<double> squares;
                for (std::size_t i = 0; i < before[name].size(); ++i) {
                    const double gradient = (after[first][i] - 0.9 * before[first][i]) / 0.1;
                    squares.push_back(0.999 * before[second][i] + 0.001 * gradient * gradient);
                    const double deviation = std::sqrt(squares[i] / (1 - std::pow(0.999, step)));
                    values.push_back(before[name][i] * kept -
                                     rate * after[first][i] / (1 - std::pow(0.9, step)) / (deviation + 1e-8));
                }
                CAPTURE(name);
                CHECK(error_of(after[second], squares) < 1e-5);
                CHECK(error_of(after[name], values) < 1e-6);
            }
        }
        before = after;
    }
}

TEST_CASE("running statistics are the mean of ten batches, and then move by a tenth") {
    Trial trial(paper(2, false, {19, 5}, true), std::vector<std::size_t>(15, 9));
    const Clouds all = trial.clouds;
    Trainer trainer(shared_context(), trial.model);
    std::vector<double> mean(19);
    std::vector<double> variance(19);
    for (int step = 1; step <= 13; ++step) {
        trial.clouds.assign(all.begin() + step, all.begin() + step + 2);
        trial.step(shared_context(), trainer, {.learning_rate = 0});
        const reference::LatticeResult batch = evaluate(trial.network, trial.clouds, true);
        for (std::size_t c = 0; c < mean.size(); ++c) {
            mean[c] += (batch.means.at("n2")[c] - mean[c]) / std::min(step, 10);
            variance[c] += (batch.variances.at("n2")[c] - variance[c]) / std::min(step, 10);
        }
    }
    const Tensors tensors = tensors_in(trainer.model().bytes());
    CHECK(error_of(tensors.at("n2.running_mean"), mean) < 1e-5);
    CHECK(error_of(tensors.at("n2.running_var"), variance) < 1e-5);
}

TEST_CASE("training that resumes from a checkpoint gives the same bits") {
    const TempFolder folder;
    const Context& context = shared_context();
    const Context other;
    for (const LatticeNetwork& design : {padded_unet(9), fractional(3, 0)}) {
        const Trial trial(design, {200, 0, 150, 90});
        Trainer unbroken(context, trial.model);
        for (std::uint64_t step = 0; step < 7; ++step) {
            if (step == 3) unbroken.save(folder / "checkpoint", "époque \"3\"");
            trial.step(context, unbroken, {0.01F, step});
        }
        Trainer resumed(other, folder / "checkpoint");
        CHECK(resumed.note() == "époque \"3\"");
        CHECK(Model(folder / "checkpoint").bytes() == resumed.model().bytes());
        CHECK(resumed.model().bytes() != unbroken.model().bytes());
        for (std::uint64_t step = 3; step < 7; ++step) trial.step(other, resumed, {0.01F, step});
        CHECK(checkpoint_of(resumed) == checkpoint_of(unbroken));
    }
}

TEST_CASE("a step that fails or has no labels changes nothing") {
    std::string stop_in;
    const auto progress = [&](std::string_view stage, double done) { return stage != stop_in || done < 0.8; };
    const Context context({.memory_budget = 3 << 20, .progress = progress});
    const Trial trial(padded_unet());
    const Sites sites = trial.sites(context);
    const Array features = trial.features(context);
    Trainer trainer(context, trial.model);
    Trainer twin(context, trial.model);
    const auto step_with = [&](const std::vector<int>& labels) {
        return trainer.step(sites, features, Array::upload(context, labels));
    };

    std::vector<int> labels(sites.size(), -1);
    CHECK(step_with(labels).labelled == 0);
    CHECK(Trial(padded_unet(), {0}).step(context, trainer).labelled == 0);
    for (const int label : {3, -2}) {
        labels[17] = label;
        check_error([&] { step_with(labels); }, invalid, {"label 17", std::to_string(label)});
    }
    check_error([&] { step_with({0, 1}); }, invalid, {"[49]", "site"});
    check_error([&] { trial.step(context, trainer, {NAN}); }, invalid, {"learning rate"});
    check_error([&] { Trial(padded_unet(16), {3000}).step(context, trainer); }, ErrorCode::out_of_memory,
                {"train", "layer", "budget"});
    stop_in = "backward";
    check_error([&] { trial.step(context, trainer); }, ErrorCode::cancelled);
    stop_in.clear();

    trial.step(context, trainer);
    trial.step(context, twin);
    CHECK(checkpoint_of(trainer) == checkpoint_of(twin));
}

TEST_CASE("training that diverges is stopped before its weights are lost") {
    for (const bool has_norms : {false, true}) {
        const Trial trial(paper(2, false, {5, 19, 7}, has_norms));
        Trainer trainer(shared_context(), trial.model, {.weight_decay = 0});
        trial.step(shared_context(), trainer, {1e20F});
        const std::string before = checkpoint_of(trainer);
        check_error([&] { trial.step(shared_context(), trainer); }, ErrorCode::invalid_data,
                    {"not finite", "learning rate"});
        CHECK(checkpoint_of(trainer) == before);
    }
}

TEST_CASE("bad options and checkpoints of a trainer are refused") {
    const Context& context = shared_context();
    const Model model = Trial(padded_unet()).model;
    const auto with = [&](const TrainerOptions& options) {
        return [&, options] { Trainer(context, model, options); };
    };
    check_error(with({.weight_decay = -1}), invalid, {"weight decay", "-1"});
    check_error(with({.label_smoothing = 1}), invalid, {"smoothing"});
    check_error(with({.class_weights = {1, 2}}), invalid, {"3 classes", "2 class weights"});
    check_error(with({.class_weights = {1, NAN, 1}}), invalid, {"class weight", "nan"});

    const TempFolder folder;
    const Trainer trainer(context, model);
    check_error([&] { trainer.save(folder / "noted", "\xff"); }, invalid, {"UTF-8"});
    const auto resuming = [&](const std::string& bytes) {
        return [&, bytes] { Trainer(context, folder.save("saved", bytes)); };
    };
    const auto changed = [&](const std::string& from, const std::string& to) {
        std::string bytes = checkpoint_of(trainer);
        return bytes.replace(bytes.rfind(from), from.size(), to);
    };
    check_error(resuming(model.bytes()), ErrorCode::invalid_data, {"saved", "checkpoint"});
    check_error(resuming(changed("down.bias.first", "down.bias.third")), ErrorCode::invalid_data,
                {"saved", "down.bias.first"});
    check_error(resuming(changed(R"(:0,\"version\":1)", R"(:0,\"version\":9)")), ErrorCode::unsupported,
                {"saved", "version"});
}

}  // namespace
}  // namespace pointcl::test::lattice
