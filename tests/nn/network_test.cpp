#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include <doctest/doctest.h>

#include "nn/small_networks.hpp"
#include "reference/networks.hpp"
#include "support/contexts.hpp"
#include "support/errors.hpp"

namespace pointcl::test {
namespace {

using reference::Features;
using reference::NetworkDesign;
using reference::Rows;

/// Takes from the library's operators, which have tests of their own, what the approximations replace.
class Shortcuts : public reference::Neighborhoods {
public:
    Shortcuts(Context context, std::vector<Approximation> layers)
        : context_(std::move(context)), layers_(std::move(layers)) {}

    Rows centres(std::size_t level, const reference::Cloud& points, std::size_t count) override {
        if (!layers_[level].morton_sampling) return Neighborhoods::centres(level, points, count);
        return morton_sample(order(level, points), count).download<std::int32_t>();
    }

    std::vector<Rows> balls(std::size_t level, const reference::Cloud& points, const Rows& centres,
                            const NetworkDesign::Scale& scale) override {
        if (layers_[level].window == 0) return Neighborhoods::balls(level, points, centres, scale);
        return rows_of(window_ball_query(
            order(level, points), Array::upload(context_, centres, {1, centres.size()}),
            std::max(layers_[level].window, scale.k), {scale.radius, static_cast<int>(scale.k)}));
    }

    std::vector<Rows> sources(std::size_t level, const reference::Cloud& fine,
                              const reference::Cloud& coarse) override {
        if (!layers_[level].morton_upsampling) return Neighborhoods::sources(level, fine, coarse);
        return rows_of(morton_upsample(order(level, fine), coarse.size()).indices());
    }

    std::vector<Rows> graph(std::size_t stage, const reference::Cloud& positions, const Features& features,
                            std::size_t k) override {
        if (layers_[stage].reuse) return last_;
        if (layers_[stage].window == 0) return last_ = Neighborhoods::graph(stage, positions, features, k);
        last_ = rows_of(window_knn(order(stage, positions), std::max(layers_[stage].window, k - 1),
                                   {.k = static_cast<int>(k - 1)})
                            .indices());
        for (std::size_t p = 0; p < last_.size(); ++p) {
            std::erase(last_[p], -1);
            last_[p].push_back(static_cast<std::int32_t>(p));
        }
        return last_;
    }

private:
    [[nodiscard]] MortonOrder order(std::size_t layer, const reference::Cloud& points) const {
        std::vector<float> xyz;
        for (const reference::Point& point : points)
            for (const double value : point) xyz.push_back(static_cast<float>(value));
        return MortonOrder(Points(Array::upload(context_, xyz, {points.size(), 3})),
                           {layers_[layer].shifted});
    }

    static std::vector<Rows> rows_of(const Array& table) {
        const Rows all = table.download<std::int32_t>();
        const auto width = static_cast<std::ptrdiff_t>(table.shape().back());
        std::vector<Rows> rows;
        for (auto at = all.begin(); at != all.end(); at += width) rows.emplace_back(at, at + width);
        return rows;
    }

    Context context_;
    std::vector<Approximation> layers_;
    std::vector<Rows> last_;
};

/// A seeded network and a batch of clouds for it.
struct Trial {
    explicit Trial(NetworkDesign given, std::size_t clouds = 2, std::size_t points = 211)
        : design(std::move(given)),
          tensors(reference::seeded_tensors(design)),
          model(model_of(design, tensors)),
          shape{clouds, points, design.channels},
          input(clouds * points * design.channels) {
        std::mt19937 random(7);
        std::uniform_real_distribution<float> even(-1, 1);
        for (float& value : input) value = even(random);
        for (std::size_t cloud = 0; design.categories > 0 && cloud < clouds; ++cloud)
            categories.push_back(static_cast<int>((cloud + 3) % design.categories));
    }

    [[nodiscard]] std::vector<float> run(const Context& context, const NetworkOptions& options = {}) const {
        return infer(Network(context, model, options), Array::upload(context, input, shape), {categories})
            .download<float>();
    }

    [[nodiscard]] std::vector<double> expected(reference::Neighborhoods&& neighborhoods = {}) const {
        std::vector<double> all;
        auto next = input.begin();
        for (std::size_t cloud = 0; cloud < shape[0]; ++cloud) {
            Features rows(shape[1], reference::Channels(shape[2]));
            for (reference::Channels& row : rows)
                for (double& value : row) value = *next++;
            const std::size_t category = categories.empty() ? 0 : categories[cloud];
            for (const auto& row : reference::forward(design, tensors, rows, category, neighborhoods))
                all.insert(all.end(), row.begin(), row.end());
        }
        return all;
    }

    NetworkDesign design;
    reference::Tensors tensors;
    Model model;
    Shape shape;
    std::vector<float> input;
    std::vector<int> categories;
};

constexpr double tolerance = 2e-5;

/// The largest error, as a share of the largest expected value.
double error_of(const std::vector<float>& found, const std::vector<double>& expected) {
    REQUIRE(found.size() == expected.size());
    double error = 0;
    double largest = 0;
    for (std::size_t i = 0; i < found.size(); ++i) {
        if (!std::isfinite(found[i])) return reference::infinity;
        error = std::max(error, std::abs(found[i] - expected[i]));
        largest = std::max(largest, std::abs(expected[i]));
    }
    return error / largest;
}

template <class Check>
void for_each_design(const Check& check) {
    for (const auto& entry : small_designs()) {
        CAPTURE(entry.first);
        check(entry.second);
    }
}

void check_on_both_layouts(const Trial& trial) {
    const std::vector<double> expected = trial.expected();
    for (const std::string& layout : layouts) {
        CAPTURE(layout);
        CHECK(error_of(trial.run(shared_context(layout)), expected) < tolerance);
    }
}

TEST_CASE("every kind of network gives the reference's output") {
    for_each_design([](const NetworkDesign& design) { check_on_both_layouts(Trial(design)); });
}

TEST_CASE("a network takes fewer points than its centres or its k") {
    for_each_design([](const NetworkDesign& design) {
        for (const std::size_t points : {1, 2, 5, 33}) {
            CAPTURE(points);
            check_on_both_layouts(Trial(design, 3, points));
        }
    });
}

TEST_CASE("a network takes a block that is padded with repeats") {
    for_each_design([](const NetworkDesign& design) {
        Trial trial(design, 1, 120);
        const std::size_t distinct = 37 * design.channels;
        for (std::size_t i = distinct; i < trial.input.size(); ++i)
            trial.input[i] = trial.input[i - distinct];
        check_on_both_layouts(trial);
    });
}

TEST_CASE("a network's k may be 1") {
    NetworkDesign design = small_designs().at("dgcnn_sem");
    design.k = 1;
    check_on_both_layouts(Trial(design));
    design = small_designs().at("pointnet2_sem");
    design.levels[0].scales[0].k = 1;
    check_on_both_layouts(Trial(design));
}

TEST_CASE("a cloud gives the same bits again, alone or in a batch, and by brute force") {
    for_each_design([](const NetworkDesign& design) {
        const Trial trial(design, 3);
        for (const std::string& layout : layouts) {
            CAPTURE(layout);
            const Context& context = shared_context(layout);
            const std::vector<float> together = trial.run(context);
            CHECK(trial.run(context) == together);
            CHECK(trial.run(context, {.method = SearchMethod::brute}) == together);
            CHECK(trial.run(context, {.method = SearchMethod::partitioned}) == together);

            const Network network(context, trial.model);
            const Shape shape{trial.shape[1], trial.shape[2]};
            const std::size_t size = shape[0] * shape[1];
            std::vector<float> apart;
            for (std::size_t cloud = 0; cloud < 3; ++cloud) {
                InferOptions options;
                if (design.categories > 0) options.categories = {trial.categories[cloud]};
                const Array input =
                    Array::upload(context, std::span(trial.input).subspan(cloud * size, size), shape);
                std::ranges::copy(infer(network, input, options).download<float>(),
                                  std::back_inserter(apart));
            }
            CHECK(apart == together);
        }
    });
}

TEST_CASE("a batch past the memory budget goes in several passes") {
    for (const char* name : {"pointnet2_part", "dgcnn_sem"}) {
        CAPTURE(name);
        const Trial trial(small_designs().at(name), 23);
        for (const std::string& layout : layouts) {
            CAPTURE(layout);
            const Context roomy(ContextOptions{.tuning = layout});
            const std::vector<float> expected = trial.run(roomy);
            const std::size_t budget = roomy.peak_memory() / 3;
            const Context tight(ContextOptions{.memory_budget = budget, .tuning = layout});
            CHECK(trial.run(tight) == expected);
            CHECK(tight.peak_memory() <= budget);
        }
    }
}

TEST_CASE("a cloud past the memory budget is refused, and the network still works") {
    const Context context(ContextOptions{.memory_budget = 1 << 20, .tuning = layouts[0]});
    const Trial trial(small_designs().at("dgcnn_cls"), 1, 50);
    const Network network(context, trial.model);
    const Array large = Array::upload(context, std::vector<float>(60'000), {20'000, 3});
    check_error([&] { infer(network, large); }, ErrorCode::out_of_memory, {"budget"});
    const Array small = Array::upload(context, trial.input, trial.shape);
    CHECK(error_of(infer(network, small).download<float>(), trial.expected()) < tolerance);
}

TEST_CASE("each approximation replaces what it names, and nothing else") {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"pointnet2_cls_ssg", "edgepc"},
        {"pointnet2_cls_msg", "1:window=12,2:sample"},
        {"pointnet2_part", "edgepc"},
        {"pointnet2_sem", "1:sample"},
        {"pointnet2_sem", "1:window"},
        {"pointnet2_sem", "1:window+shifted"},
        {"pointnet2_sem", "1:sample+upsample"},
        {"pointnet2_sem", "2:sample+upsample+window=8+shifted,3:sample+upsample"},
        {"dgcnn_cls", "edgepc"},
        {"dgcnn_part", "edgepc"},
        {"dgcnn_sem", "1:window=1"},
        {"dgcnn_sem", "2:reuse,3:reuse"},
        {"dgcnn_sem", "1:window+shifted,3:window=40"},
    };
    for (const auto& entry : cases) {
        CAPTURE(entry.first);
        CAPTURE(entry.second);
        const Trial trial(small_designs().at(entry.first));
        const std::vector<Approximation> layers = parse_approximations(trial.model, entry.second);
        const std::vector<double> exact = trial.expected();
        const std::vector<double> expected = trial.expected(Shortcuts(shared_context(layouts[0]), layers));
        for (const std::string& layout : layouts) {
            CAPTURE(layout);
            const std::vector<float> found = trial.run(shared_context(layout), {layers});
            CHECK(error_of(found, expected) < tolerance);
            CHECK(error_of(found, exact) > 10 * tolerance);
        }
    }
}

TEST_CASE("sorted neighbours, and a window that spans the cloud, change no result") {
    const Context& context = shared_context(layouts[0]);
    for_each_design([&](const NetworkDesign& design) {
        const Trial trial(design);
        const std::vector<float> exact = trial.run(context);
        for (const char* text : {"1:sorted,2:sorted", "1:window=500", "1:window=500+shifted"})
            CHECK_MESSAGE(trial.run(context, {parse_approximations(trial.model, text)}) == exact, text);
    });
}

TEST_CASE("a file's approximations hold until the caller gives others") {
    const Context& context = shared_context(layouts[0]);
    Trial trial(small_designs().at("dgcnn_cls"));
    const std::vector<float> exact = trial.run(context);
    const std::vector<float> rough = trial.run(context, {parse_approximations(trial.model, "edgepc")});
    trial.model = model_of(trial.design, R"("approximations": "edgepc")");
    CHECK(trial.run(context) == rough);
    CHECK(trial.run(context, {std::vector<Approximation>{}}) == exact);
}

TEST_CASE("DGCNN's tensors may have any prefix, and either name of a batch norm") {
    const Context& context = shared_context(layouts[0]);
    Trial trial(small_designs().at("dgcnn_sem"));
    const std::vector<float> expected = trial.run(context);
    for (const std::string prefix : {"", "model._orig_mod."}) {
        reference::Tensors renamed;
        for (const auto& [name, tensor] : trial.tensors) {
            if (name.find(prefix.empty() ? ".bn" : ".1.") == std::string::npos)
                renamed[prefix + name.substr(name.find('.') + 1)] = tensor;
        }
        trial.model = model_of(trial.design, renamed);
        CHECK(trial.run(context) == expected);
    }
}

TEST_CASE("the upstream variants that have no stored output get upstream's levels") {
    using Task = NetworkDesign::Task;
    const NetworkDesign parts{.task = Task::parts,
                              .categories = 16,
                              .levels = {{512, {{0.2, 32, {9}}}}, {128, {{0.4, 64, {10}}}}},
                              .propagation = {{8}, {8}, {8}},
                              .global = {11},
                              .head = {8, 4}};
    const NetworkDesign scene{.task = Task::scene,
                              .levels = {{1024, {{0.05, 16, {5}}, {0.1, 32, {6}}}},
                                         {256, {{0.1, 16, {5}}, {0.2, 32, {6}}}},
                                         {64, {{0.2, 16, {5}}, {0.4, 32, {6}}}},
                                         {16, {{0.4, 16, {5}}, {0.8, 32, {6}}}}},
                              .propagation = {{8}, {8}, {8}, {8}},
                              .head = {8, 4}};
    for (const NetworkDesign& design : {parts, scene}) {
        Trial trial(design, 1, 1500);
        for (float& value : trial.input) value /= 4;  // so that balls overflow, and k matters
        const std::vector<float> expected = trial.run(shared_context(layouts[0]));
        trial.model = model_from_bytes(reference::to_safetensors(trial.tensors));
        CHECK(trial.run(shared_context(layouts[0])) == expected);
    }
}

TEST_CASE("batch norms take their epsilon from the metadata") {
    Trial trial(small_designs().at("pointnet2_cls_ssg"));
    trial.model = model_of(trial.design, R"("batch_norm_eps": 0.25001)");
    for (auto& [name, tensor] : trial.tensors) {
        if (name.ends_with("running_var"))
            for (float& variance : tensor.values) variance += 0.25F;
    }
    CHECK(error_of(trial.run(shared_context(layouts[0])), trial.expected()) < tolerance);
}

TEST_CASE("networks run on CLBlast") {
    for (const char* name : {"pointnet2_part", "dgcnn_part"}) {
        CAPTURE(name);
        const Trial trial(small_designs().at(name));
        CHECK(error_of(trial.run(shared_context(layouts[1]), {.backend = GemmBackend::clblast}),
                       trial.expected()) < tolerance);
    }
}

TEST_CASE("the output's shape follows the input's") {
    const Context& context = shared_context(layouts[0]);
    const auto shape_of = [&](const char* name, const Shape& shape) {
        std::size_t size = 1;
        for (const std::size_t axis : shape) size *= axis;
        const Network network(context, model_of(small_designs().at(name)));
        return infer(network, Array::upload(context, std::vector<float>(size), shape)).shape();
    };
    CHECK(shape_of("dgcnn_cls", {20, 3}) == Shape{5});
    CHECK(shape_of("dgcnn_cls", {2, 20, 3}) == Shape{2, 5});
    CHECK(shape_of("dgcnn_cls", {0, 20, 3}) == Shape{0, 5});
    CHECK(shape_of("pointnet2_sem", {20, 9}) == Shape{20, 6});
    CHECK(shape_of("pointnet2_sem", {1, 20, 9}) == Shape{1, 20, 6});
    CHECK(shape_of("pointnet2_sem", {0, 9}) == Shape{0, 6});
}

TEST_CASE("infer refuses what the network cannot take") {
    const Context& context = shared_context(layouts[0]);
    const Model model = model_of(small_designs().at("dgcnn_cls"));
    const Network shapes(context, model);
    const Network parts(context, model_of(small_designs().at("dgcnn_part")));
    const auto check_refused = [](const Network& network, const Array& input, const std::string& words,
                                  const std::vector<int>& categories = {}) {
        check_error([&] { infer(network, input, {categories}); }, ErrorCode::invalid_argument, {words});
    };
    std::vector<float> values(60, 0.5F);
    const Array batch = Array::upload(context, values, {2, 10, 3});
    check_refused(shapes, Array::upload(context, values, {10, 6}), "[N, 3]");
    check_refused(shapes, Array::upload(context, values), "[N, 3]");
    check_refused(shapes, Array::upload(context, std::vector<std::int32_t>(6), {2, 3}), "float32");
    check_refused(shapes, Array::upload(context, std::vector<float>(), {0, 3}), "without points");
    check_refused(shapes, Array::upload(shared_context(layouts[1]), values, {20, 3}), "context");
    check_refused(shapes, batch, "no category", {0});
    check_refused(parts, batch, "needs one category");
    check_refused(parts, batch, "2 clouds", {0, 1, 2});
    check_refused(parts, batch, "from 0 to 4", {0, 5});
    check_refused(parts, batch, "from 0 to 4", {-1});
    for (const float bad :
         {std::numeric_limits<float>::quiet_NaN(), -std::numeric_limits<float>::infinity(), 1e30F}) {
        values[13 * 3 + 2] = bad;
        check_refused(shapes, Array::upload(context, values, {20, 3}), "row 13");
    }
    check_error([&] { return Network(context, model, {std::vector<Approximation>(5)}); },
                ErrorCode::invalid_argument, {"4 layers"});
    check_error([&] { return Network(context, model, {std::vector<Approximation>{{.reuse = true}}}); },
                ErrorCode::invalid_argument, {"layer 1"});
}

TEST_CASE("tiny networks give the reference's output" * doctest::test_suite("small")) {
    using Task = NetworkDesign::Task;
    const NetworkDesign pointnet2{.task = Task::parts,
                                  .categories = 2,
                                  .levels = {{6, {{0.9, 3, {4, 5}}}}},
                                  .propagation = {{5}, {4}},
                                  .global = {6},
                                  .head = {4, 3}};
    const NetworkDesign dgcnn{.family = NetworkDesign::Family::dgcnn,
                              .k = 4,
                              .transform = {4, 5, 6, 5, 4},
                              .stages = {{4, 5}, {6}},
                              .global = {7},
                              .head = {5, 3}};
    for (const NetworkDesign& design : {pointnet2, dgcnn}) {
        const Trial trial(design, 2, 19);
        const std::vector<double> expected = trial.expected();
        for (const std::string& layout : layouts) {
            CAPTURE(layout);
            CHECK(error_of(trial.run(shared_context(layout), {.backend = GemmBackend::tiled}), expected) <
                  tolerance);
        }
    }
}

}  // namespace
}  // namespace pointcl::test
