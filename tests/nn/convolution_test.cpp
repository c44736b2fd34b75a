#include <bit>

#include <pointcl/io.hpp>

#include "convolution_cases.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

using namespace pointcl;
using namespace pointcl::test;
using namespace pointcl::test::twins;

namespace {

constexpr auto fused = ConvolutionMethod::fused;
constexpr auto gathered = ConvolutionMethod::gathered;
const Filter submanifold{.sites = OutputSites::submanifold};
const Filter halving{.stride = {2}, .padding = {1}};

struct Widths {
    std::size_t inputs;
    std::size_t outputs;
    bool has_ground = false;
};

struct Operands {
    SparseFeatures input;
    Array weights;
    Array bias;
    SparseFeatures gradient;

    Operands(const Context& context, const RuleBook& rules, const Widths& widths, unsigned seed = 0)
        : input(random_features(context, rules.input(), widths.inputs, widths.has_ground, seed + 1)),
          weights(random_array(context, {rules.taps(), widths.inputs, widths.outputs}, seed + 2)),
          bias(random_array(context, {widths.outputs}, seed + 3)),
          gradient(random_features(context, rules.output(), widths.outputs, widths.has_ground, seed + 4)) {}
};

/// Both passes, by both methods.
void check_convolution(const Context& context, const Twin& twin, const Widths& widths,
                       GemmBackend backend = GemmBackend::tiled) {
    INFO(widths.inputs << " to " << widths.outputs << " channels, ground state " << widths.has_ground);
    const Operands given(context, twin.rules, widths);
    const std::vector<float> weights = given.weights.download<float>();
    const reference::Field input = twin.dense_input(given.input, 0);
    const reference::Field output = twin.layer.convolve(input, weights, given.bias.download<float>());
    const auto wanted = twin.layer.convolve_backward(input, weights, twin.dense_gradient(given.gradient));
    for (const ConvolutionMethod method : {fused, gathered}) {
        INFO("method " << static_cast<int>(method));
        const SparseFeatures found =
            convolve(twin.rules, given.input, given.weights, {given.bias, method, backend});
        CHECK(found.ground.has_value() == widths.has_ground);
        twin.check_output(found, output);

        const ConvolutionGradients gradients =
            convolve_backward(twin.rules, given.input, given.weights, given.gradient, {{}, method, backend});
        CHECK(all_rows(gradients.input).size() == all_rows(given.input).size());
        CHECK(gradients.weights.shape() == given.weights.shape());
        CHECK(gradients.bias.shape() == given.bias.shape());
        check_close(all_rows(gradients.input), collect(twin.input, wanted.input), "the input's gradient");
        check_close(gradients.weights.download<float>(), wanted.weights, "the weights' gradient");
        check_close(gradients.bias.download<float>(), wanted.bias, "the bias's gradient");
    }
}

/// The bits of everything that both passes give.
std::vector<std::uint32_t> bits_of(const RuleBook& rules, const Operands& given, ConvolutionMethod method,
                                   GemmBackend backend = GemmBackend::tiled) {
    const ConvolutionOptions options{given.bias, method, backend};
    const auto gradients = convolve_backward(rules, given.input, given.weights, given.gradient, options);
    std::vector<std::uint32_t> bits;
    for (const std::vector<float>& part : {all_rows(convolve(rules, given.input, given.weights, options)),
                                           all_rows(gradients.input), gradients.weights.download<float>()}) {
        for (const float value : part) bits.push_back(std::bit_cast<std::uint32_t>(value));
    }
    return bits;
}

}  // namespace

TEST_CASE("small convolutions equal the dense ones" * doctest::test_suite("small")) {
    for (const std::string& layout : layouts) {
        const Context& context = shared_context(layout);
        const Sites sites = scattered_sites(context, {2, Lattice::cubic, {5}}, 0.4);
        check_convolution(context, twin_of(sites, {.size = {2}}), {3, 18, true});
        check_convolution(context, twin_of(sites, submanifold), {7, 2});
        const Sites two_blocks = scattered_sites(context, {2, Lattice::cubic, {17}}, 0.95);
        check_convolution(context, twin_of(two_blocks, {.size = {1, 2}}), {1, 1});
    }
}

TEST_CASE("convolutions equal the dense ones on each lattice") {
    const std::vector<Filter> filters{{.size = {2}},
                                      {.size = {3}, .stride = {2}},
                                      halving,
                                      {.size = {2}, .padding = {1}, .dilation = {2}},
                                      submanifold,
                                      {.size = {2}, .sites = OutputSites::submanifold},
                                      {.size = {2}, .stride = {2}, .sites = OutputSites::floored}};
    for (const std::string& layout : layouts) {
        const Context& context = shared_context(layout);
        for_each_lattice(context, filters, [&](const Twin& twin) {
            check_convolution(context, twin, {3, 5});
            check_convolution(context, twin, {5, 3, true});
            check_convolution(context, twin.inverse(), {2, 4});
        });
    }
}

TEST_CASE("a convolution may differ along its axes") {
    const Context& context = shared_context();
    const Sites sites = scattered_sites(context, {3, Lattice::cubic, {9}}, 0.2);
    check_convolution(context, twin_of(sites, {{3, 1, 2}, {2, 1, 1}, {0, 0, 1}, {1, 1, 3}}), {4, 6, true});
    check_convolution(
        context, twin_of(sites, {.size = {1, 5, 3}, .dilation = {2}, .sites = submanifold.sites}), {4, 6});
}

TEST_CASE("convolutions are right at every width of a tile, over several blocks") {
    for (const std::string& layout : layouts) {
        const Context& context = shared_context(layout);
        const Sites sites = scattered_sites(context, {2, Lattice::cubic, {48}}, 0.55);
        const Twin twin = twin_of(sites, {.size = {2}});
        for (const Widths& widths : std::vector<Widths>{{1, 32, true},
                                                        {16, 16},
                                                        {33, 1},
                                                        {9, 48, true},
                                                        {64, 64},
                                                        {13, 81},
                                                        {96, 17, true},
                                                        {7, 150}}) {
            check_convolution(context, twin, widths);
        }
    }
}

TEST_CASE("convolutions by CLBlast equal the dense ones") {
    const Context& context = shared_context();
    for_each_lattice(context, {{.size = {2}}, submanifold}, [&](const Twin& twin) {
        check_convolution(context, twin, {3, 5}, GemmBackend::clblast);
        check_convolution(context, twin, {6, 19, true}, GemmBackend::clblast);
    });
}

TEST_CASE("a convolution's gradients match its finite differences") {
    const Context& context = shared_context();
    const RuleBook rules(scattered_sites(context, {3, Lattice::cubic, {9}}, 0.1, 2), halving);
    const Widths widths{5, 7, true};
    const Operands at(context, rules, widths);
    const Operands along(context, rules, widths, 10);
    const ConvolutionGradients found = convolve_backward(rules, at.input, at.weights, at.gradient);
    const std::array<double, 4> slopes{
        dot(found.input.active.download<float>(), along.input.active.download<float>()),
        dot(found.input.ground->download<float>(), along.input.ground->download<float>()),
        dot(found.weights.download<float>(), along.weights.download<float>()),
        dot(found.bias.download<float>(), along.bias.download<float>())};
    for (std::size_t which = 0; which < slopes.size(); ++which) {
        const auto loss = [&](float distance) {
            std::array<float, 4> by{};
            by.at(which) = distance;
            const SparseFeatures input{moved(context, at.input.active, along.input.active, by[0]),
                                       moved(context, *at.input.ground, *along.input.ground, by[1])};
            return dot(all_rows(convolve(rules, input, moved(context, at.weights, along.weights, by[2]),
                                         {moved(context, at.bias, along.bias, by[3])})),
                       all_rows(at.gradient));
        };
        CHECK(loss(0.5F) - loss(-0.5F) == doctest::Approx(slopes.at(which)).epsilon(1e-4));
    }
}

TEST_CASE("two adjacent voxels of 1 and 2 under a kernel of ones give 3 and 3") {
    const Context& context = shared_context();
    const Sites sites(Array::upload(context, std::vector<std::int32_t>{4, 4, 4, 4, 4, 5}, {2, 3}));
    const Array values = Array::upload(context, std::vector<float>{1, 2}, {2, 1});
    const Array ones = Array::upload(context, std::vector<float>(27, 1), {27, 1, 1});
    for (const ConvolutionMethod method : {ConvolutionMethod::automatic, gathered, fused}) {
        const SparseFeatures found =
            convolve(RuleBook(sites, submanifold), {values}, ones, {.method = method});
        CHECK(found.active.download<float>() == std::vector<float>{3, 3});
    }
}

TEST_CASE("100 runs of a convolution give the same bits") {
    for (const std::string& layout : layouts) {
        const Context& context = shared_context(layout);
        const Sites sites = scattered_sites(context, {3, Lattice::cubic, {16}}, 0.3);
        const Operands given(context, RuleBook(sites, submanifold), {4, 8, true});
        const auto run = [&] {
            return bits_of(RuleBook(sites, submanifold), given, ConvolutionMethod::automatic);
        };
        const std::vector<std::uint32_t> first = run();
        CHECK(std::ranges::all_of(std::vector<int>(99), [&](int) { return run() == first; }));
    }
}

TEST_CASE("which method wins changes no bit of a convolution") {
    for (const std::string& layout : layouts) {
        const Context& context = shared_context(layout);
        for (const double chance : {0.2, 1.0}) {
            const RuleBook rules(scattered_sites(context, {3, Lattice::cubic, {10}}, chance), submanifold);
            const Operands plain(context, rules, {19, 37});
            CHECK((bits_of(rules, plain, gathered) == bits_of(rules, plain, fused)));
            for (const Operands& given : {plain, Operands(context, rules, {19, 37, true})}) {
                const GemmBackend backend =
                    layout == layouts[0] ? GemmBackend::automatic : GemmBackend::tiled;
                CHECK((bits_of(rules, given, ConvolutionMethod::automatic, backend) ==
                       bits_of(rules, given, fused)));
            }
        }
    }
    const RuleBook rules(scattered_sites(shared_context(), {3, Lattice::cubic, {6}}, 1), submanifold);
    const Operands given(shared_context(), rules, {19, 37});
    CHECK((bits_of(rules, given, ConvolutionMethod::automatic, GemmBackend::clblast) ==
           bits_of(rules, given, fused)));
}

TEST_CASE("a site's bits do not depend on the sites beyond its filter") {
    for (const std::string& layout : layouts) {
        const Context& context = shared_context(layout);
        const Sites alone = scattered_sites(context, {3, Lattice::cubic, {11}}, 0.3);
        const Sites others = scattered_sites(context, {3, Lattice::cubic, {11}}, 0.9);
        const RuleBook rules(Sites::join({others, alone}), submanifold);
        const Operands given(context, rules, {24, 40});
        const auto last_rows = [&](const Array& array) {
            const std::vector<float> all = array.download<float>();
            return std::vector<float>(all.begin() + std::ssize(all) / std::int64_t(rules.input().size()) *
                                                        std::int64_t(others.size()),
                                      all.end());
        };
        const Array part = Array::upload(context, last_rows(given.input.active), {alone.size(), 24});
        CHECK((convolve(RuleBook(alone, submanifold), {part}, given.weights).active.download<float>() ==
               last_rows(convolve(rules, given.input, given.weights).active)));
    }
}

TEST_CASE("a convolution of no sites gives the ground state, and its gradients") {
    for (const std::string& layout : layouts) {
        const Context& context = shared_context(layout);
        const Twin twin = twin_of(scattered_sites(context, {3, Lattice::cubic, {4}}, 0), {.size = {2}});
        check_convolution(context, twin, {3, 4});
        check_convolution(context, twin, {3, 4, true});
    }
}

TEST_CASE("Q is built within a memory budget that is smaller than it") {
    constexpr std::size_t budget = 2 << 20;
    const Context tight({.memory_budget = budget});
    const auto run = [&](const Context& context, ConvolutionMethod method) {
        const RuleBook rules(scattered_sites(context, {3, Lattice::cubic, {13}}, 0.8), submanifold);
        REQUIRE(rules.output().size() * rules.taps() * 16 * sizeof(float) > budget);
        return bits_of(rules, Operands(context, rules, {16, 16}), method);
    };
    const std::vector<std::uint32_t> wanted = run(shared_context(), fused);
    CHECK((run(tight, gathered) == wanted));
    CHECK((run(tight, ConvolutionMethod::automatic) == wanted));
    CHECK(tight.peak_memory() <= budget);

    const RuleBook rules(scattered_sites(tight, {3, Lattice::cubic, {13}}, 0.8), submanifold);
    const SparseFeatures input = random_features(tight, rules.input(), 1, false, 1);
    check_error(
        [&] {
            convolve(rules, input, random_array(tight, {27, 1, 512}, 2));
        },
        ErrorCode::out_of_memory, {"budget"});
}

TEST_CASE("on a street scan, both methods agree, and the gradients are the convolution's adjoints" *
          doctest::skip(no_real_data())) {
    const Context& context = shared_context();
    const Cloud scan = io::read(real_data() / "scans/kitti_00_000000.bin");
    const Sites sites = voxelize(Batch(Points(context, PointView(scan.xyz))), {.voxel_size = 0.05}).sites;
    const RuleBook down(sites, halving);
    for (const RuleBook& rules : {RuleBook(sites, submanifold), down, down.inverse()}) {
        const Operands given(context, rules, {8, 20});
        CHECK((bits_of(rules, given, gathered) == bits_of(rules, given, fused)));
        // With the output as its own gradient, all three sums are its squared norm.
        const SparseFeatures output = convolve(rules, given.input, given.weights);
        const ConvolutionGradients found = convolve_backward(rules, given.input, given.weights, output);
        const auto norm = doctest::Approx(dot(all_rows(output), all_rows(output))).epsilon(1e-5);
        CHECK(dot(all_rows(found.input), all_rows(given.input)) == norm);
        CHECK(dot(found.weights.download<float>(), given.weights.download<float>()) == norm);
    }
}

TEST_CASE("a convolution names what does not fit") {
    const Context& context = shared_context();
    const RuleBook rules(scattered_sites(context, {2, Lattice::cubic, {4}}, 1), Filter{});
    const Operands given(context, rules, {3, 5});
    const auto array = [&](const Shape& shape) { return random_array(context, shape, 1); };
    const auto refuses = [&](const SparseFeatures& input, const Array& weights, const std::string& words) {
        check_error([&] { convolve(rules, input, weights); }, ErrorCode::invalid_argument,
                    {"convolve", words});
    };
    refuses({array({15, 3})}, given.weights, "[16, 3], not float32 [15, 3]");
    refuses({array({48})}, given.weights, "two axes");
    refuses({array({16, 0})}, given.weights, "no channels");
    refuses({given.input.active, array({4})}, given.weights, "ground state");
    refuses(given.input, array({27, 3, 5}), "[9, 3, 5], not float32 [27, 3, 5]");
    refuses(given.input, array({27, 5}), "[9, 3, outputs]");
    refuses(given.input, random_array(shared_context("layout=gpu"), {9, 3, 5}, 1), "contexts");
    constexpr auto invalid = ErrorCode::invalid_argument;
    check_error([&] { convolve(rules, given.input, given.weights, {array({3})}); }, invalid, {"bias", "[5]"});
    check_error([&] { convolve_backward(rules, given.input, given.weights, given.input); }, invalid,
                {"gradient", "[4, 5]"});
    check_error(
        [&] {
            convolve_backward(rules, given.input, given.weights, {array({4, 5}), array({5})});
        },
        invalid, {"gradient", "ground state"});
}
