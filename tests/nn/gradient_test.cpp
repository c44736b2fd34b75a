// A first step's gradients, read from its checkpoint, against finite differences of the dense reference.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include <pointcl/io.hpp>

#include "nn/lattice_trial.hpp"
#include "nn/random_design.hpp"
#include "support/files.hpp"

namespace pointcl::test::lattice {
namespace {

const TrainerOptions trainer_options{.label_smoothing = 0.125F, .class_weights = {0.5F, 2, 1}};

/// After one step, the first moment is this share of the gradient.
constexpr double first_share = 0.1;

double loss_of(const Trial& trial, const LatticeNetwork& network) {
    const std::vector<float>& weights = trainer_options.class_weights;
    return reference::cross_entropy(evaluate(network, trial.clouds, true).output, trial.labels(),
                                    {weights.begin(), weights.end()}, trainer_options.label_smoothing);
}

double slope_along(const Trial& trial, std::size_t layer, const std::string& tensor,
                   const std::vector<double>& direction) {
    constexpr double step = 1e-7;
    const auto loss_at = [&](double distance) {
        LatticeNetwork moved = trial.network;
        std::vector<double>& values = moved.layers[layer].tensors.at(tensor);
        for (std::size_t i = 0; i < values.size(); ++i) values[i] += distance * direction[i];
        return loss_of(trial, moved);
    };
    return (loss_at(step) - loss_at(-step)) / (2 * step);
}

/// A step on the device, and what the reference says of it.
struct FirstStep {
    /// Random directions, which weigh every value of a tensor.
    static constexpr int directions = 2;

    FirstStep(const Trial& trial, const Context& context, const NetworkOptions& network = {},
              std::uint64_t seed = 0) {
        TrainerOptions options = trainer_options;
        options.network = network;
        Trainer trainer(context, trial.model, options);
        result = trial.step(context, trainer, {.seed = seed});
        tensors = tensors_in(checkpoint_of(trainer));
    }

    [[nodiscard]] bool has_loss_of(const Trial& trial) const {
        return std::abs(result.loss / loss_of(trial, trial.network) - 1) < 2e-5;
    }

    void check_slope(const std::string& name, const std::vector<double>& direction, double slope) const {
        const std::vector<float>& moment = tensors.at("training." + name + ".first_moment");
        REQUIRE(moment.size() == direction.size());
        const double found = std::inner_product(moment.begin(), moment.end(), direction.begin(), 0.0);
        const double length =
            std::sqrt(std::inner_product(moment.begin(), moment.end(), moment.begin(), 0.0));
        INFO(name, ": ", found / first_share, " and ", slope);
        CHECK(std::abs(found / first_share - slope) < 2e-4 * length / first_share + 5e-6);
    }

    StepResult result;
    Tensors tensors;
};

void check_gradients(const Trial& trial, const std::vector<FirstStep>& steps) {
    for (const FirstStep& step : steps) CHECK(step.has_loss_of(trial));
    std::mt19937 random(11);
    std::normal_distribution<double> normal;
    for (std::size_t index = 0; index < trial.network.layers.size(); ++index) {
        const LatticeLayer& layer = trial.network.layers[index];
        for (const auto& [tensor, values] : layer.tensors) {
            for (int i = 0; i < FirstStep::directions && !tensor.starts_with("running"); ++i) {
                std::vector<double> direction(values.size());
                for (double& value : direction) value = normal(random);
                const double slope = slope_along(trial, index, tensor, direction);
                for (const FirstStep& step : steps)
                    step.check_slope(layer.name + "." + tensor, direction, slope);
            }
        }
    }
}

void check_on_both_layouts(const Trial& trial) {
    check_gradients(trial, {{trial, shared_context(layouts[0])}, {trial, shared_context(layouts[1])}});
}

/// Fills the memory that the context hands out again, and so the padding of rows, with NaN.
Context spoiled(const Context& context) {
    std::vector<Array> products;
    for (std::size_t columns = 16; columns <= 4096; columns *= 2) {
        const Array left = Array::upload(context, std::vector<float>{}, {1, 0});
        const Array right = Array::upload(context, std::vector<float>{}, {0, columns});
        const Array bias = Array::upload(context, std::vector<float>(columns, NAN));
        for (int i = 0; i < 28; ++i) products.push_back(gemm(left, right, {.bias = bias}));
    }
    return context;
}

TEST_CASE("every kind of layer has the gradients of the dense reference") {
    for_each_design([](const Trial& trial) {
        check_gradients(trial, {{trial, shared_context(layouts[0])},
                                {trial, shared_context(layouts[1])},
                                {trial, shared_context(), {.convolution = ConvolutionMethod::gathered}}});
    });
}

TEST_CASE("random networks have the reference's outputs and gradients, whatever memory held before") {
    for (unsigned seed = 0; seed < 12; ++seed) {
        CAPTURE(seed);
        const Trial trial(RandomDesign(seed, seed % 3 == 0).network(), {7, 0, 9});
        const Context& context = shared_context(layouts[seed % 2]);
        const auto method = seed % 4 < 2 ? ConvolutionMethod::fused : ConvolutionMethod::gathered;
        CHECK(error_of(trial.run(spoiled(context), {.convolution = method}), trial.expected()) < 2e-5);
        check_gradients(trial, {{trial, spoiled(context), {.convolution = method}}});
    }
}

TEST_CASE("networks run and learn with CLBlast, a GPU's default") {
    const Context& context = shared_context();
    const NetworkOptions options{.backend = GemmBackend::clblast, .convolution = ConvolutionMethod::gathered};
    for (const LatticeNetwork& design :
         {unet({"down", Kind::convolution, 7, 3, 2, 1}, 16, 5), paper(2, false, {5, 19}, true)}) {
        const Trial trial(design);
        CHECK(error_of(trial.run(spoiled(context), options), trial.expected()) < 2e-5);
        check_gradients(trial, {{trial, spoiled(context), options}});
        // Where CLBlast rounds in its own way, only the gathered method may show that.
        CHECK(trial.run(context, {.backend = GemmBackend::clblast}) ==
              trial.run(context, {.backend = GemmBackend::tiled}));
    }
}

TEST_CASE("fractional pooling has the gradients of its pattern") {
    for (const std::uint64_t seed : {1, 2, 3}) {
        const FirstStep step(Trial(fractional(3, 0)), shared_context(), {}, seed);
        unsigned pattern = 0;
        while (pattern < 8 && !step.has_loss_of(Trial(fractional(3, pattern)))) ++pattern;
        REQUIRE(pattern < 8);
        check_gradients(Trial(fractional(3, pattern)), {step});
    }
}

TEST_CASE("gradients hold where a batch norm has one site or none") {
    for (const std::vector<std::size_t>& counts : {std::vector<std::size_t>{6}, {0, 7, 0}, {0, 0}}) {
        check_on_both_layouts(Trial(paper(2, false, {5, 7}, true), counts));
        check_on_both_layouts(Trial(submanifold_classifier(), counts));
    }
    check_on_both_layouts(Trial(tangle(false), {1}));
}

TEST_CASE("gradients hold on a batch of many blocks") {
    check_on_both_layouts(Trial(tangle(false), std::vector<std::size_t>(25, 50)));
    check_on_both_layouts(Trial(paper(2, false, {5, 7}, true), std::vector<std::size_t>(300, 3)));
}

TEST_CASE("outputs and gradients hold on a real scan, whose flat parts tie in pooling" *
          doctest::skip(no_real_data())) {
    const Cloud scan = io::read(real_data() / "scans/kitti_00_000000.bin");
    const Points points(shared_context(), scan.points());
    for (const LatticeNetwork& design : {paper(3, true, {4, 5, 3}, true), padded_unet(9)}) {
        Trial trial(design, {0, 0, 0});
        Placement placement{trial.model.info().sparse->grid, 0.5, {0, 4, -2}};
        for (reference::LatticeCloud& cloud : trial.clouds) {
            const auto found = voxelize(points, placement).sites.coordinates().download<std::int32_t>();
            for (auto site = found.begin(); site != found.end(); site += 3)
                cloud.sites.emplace_back(site, site + 3);
            REQUIRE(cloud.sites.size() > 30);
            cloud.features.assign(cloud.sites.size() * design.input_channels, 1);
            placement.origin[0] += 5;
        }
        CHECK(error_of(trial.run(shared_context()), trial.expected()) < 2e-5);
        check_on_both_layouts(trial);
    }
}

TEST_CASE("a batch norm's statistics survive a mean far above the deviation") {
    LatticeNetwork network{2, false, 70, 2};
    append(network, {norm, {.channels = classes}});
    Trial trial(network, {4500});
    for (double& value : trial.clouds[0].features) value = static_cast<float>(value + 30'000);
    const FirstStep step(trial, shared_context());
    const reference::LatticeResult expected = evaluate(trial.network, trial.clouds, true);
    CHECK(error_of(step.tensors.at("n1.running_mean"), expected.means.at("n1")) < 2e-7);
    CHECK(error_of(step.tensors.at("n1.running_var"), expected.variances.at("n1")) < 1e-3);
}

TEST_CASE("the kernels of sparse networks and their training" * doctest::test_suite("small")) {
    LatticeNetwork segmenter{2, false, 4, 2};
    append(segmenter, {norm, relu("a"), near(2), {.name = "b", .kind = Kind::batch_norm}});
    append(segmenter, {merge(Kind::add, {"a", "b"}), relu("c"), merge(Kind::join, {"c", "a"})});
    append(segmenter, {.name = "logits", .channels = classes});
    for (const LatticeNetwork& design : {paper(2, true, {17, 2}, true), segmenter}) {
        const Trial trial(design, {4, 0, 7, 2});
        for (const std::string& layout : layouts)
            CHECK(error_of(trial.run(shared_context(layout)), trial.expected()) < 2e-5);
        check_on_both_layouts(trial);
    }
}

}  // namespace
}  // namespace pointcl::test::lattice
