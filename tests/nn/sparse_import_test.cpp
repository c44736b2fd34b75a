#include <algorithm>

#include <doctest/doctest.h>

#include <pointcl/io.hpp>

#include "nn/described_networks.hpp"
#include "reference/sparse_libraries.hpp"
#include "support/contexts.hpp"
#include "support/files.hpp"

namespace pointcl::test {
namespace {

using reference::Site;
using reference::SparseTensor;
using reference::SpconvFilter;

SparseTensor random_tensor(const Site& size, int least, std::size_t count) {
    std::minstd_rand random(7);
    SparseTensor tensor{.size = size};
    while (tensor.rows.size() < count) {
        Site site{};
        for (std::size_t axis = 0; axis < 3; ++axis)
            site[axis] = least + static_cast<int>(random() % size[axis]);
        tensor.rows[site] = {static_cast<double>(random() % 64) / 32 - 1,
                             static_cast<double>(random() % 64) / 64};
    }
    return tensor;
}

/// Also after a trip through our own layout.
void check_gives(const Model& model, const SparseTensor& input, const SiteGrid& grid,
                 const SparseTensor& expected) {
    std::vector<std::int32_t> coordinates;
    std::vector<float> features;
    std::vector<double> wanted;
    for (auto row = input.rows.rbegin(); row != input.rows.rend(); ++row) {
        coordinates.insert(coordinates.end(), row->first.begin(), row->first.end());
        features.insert(features.end(), row->second.begin(), row->second.end());
        wanted.insert(wanted.end(), expected.rows.at(row->first).begin(), expected.rows.at(row->first).end());
    }
    const Context& context = shared_context();
    const Sites sites(Array::upload(context, coordinates, {input.rows.size(), 3}), grid);
    for (const Model& version : {model, Model::from_bytes(model.bytes())}) {
        const std::vector<float> found =
            infer(Network(context, version), sites, Array::upload(context, features, {sites.size(), 2}))
                .download<float>();
        REQUIRE(found.size() == wanted.size());
        std::size_t wrong = 0;
        for (std::size_t i = 0; i < found.size(); ++i) wrong += !(std::abs(found[i] - wanted[i]) < 1e-4);
        CHECK(wrong == 0);
    }
}

TEST_CASE("a network in spconv's layout gives spconv's results") {
    const DescribedNetwork network = spconv_network();
    const auto& t = network.tensors;
    const SpconvFilter pointwise{.size = {1, 1, 1}, .is_submanifold = true};
    const SpconvFilter flat_filter{.size = {1, 3, 5}, .dilation = 2, .is_submanifold = true};
    const SpconvFilter down_filter{.stride = {2, 2, 2}, .padding = {1, 1, 1}};
    const SpconvFilter deep_filter{.size = {2, 3, 1}, .stride = {2, 1, 1}, .padding = {0, 1, 0}};

    const SparseTensor input = random_tensor({10, 9, 12}, 0, 250);
    const SparseTensor stem = rectified(
        batch_normed(spconv_convolution(input, t.at("stem.weight"), pointwise), t, "stem_bn", 0.01));
    const SparseTensor flat = rectified(
        summed(with_bias(spconv_convolution(stem, t.at("flat.weight"), flat_filter), t.at("flat.bias")),
               stem),
        0.1);
    const SparseTensor down =
        batch_normed(spconv_convolution(flat, t.at("down.weight"), down_filter), t, "down_bn", 0.1);
    SparseTensor x = spconv_convolution(down, t.at("deep.weight"), deep_filter);
    x = summed(spconv_inverse(x, down, t.at("back.weight"), deep_filter), down);
    x = spconv_inverse(x, flat, t.at("up.weight"), down_filter);
    x = rectified(batch_normed(joined(joined(flat, x), input), t, "last_bn", 0.01));
    x = with_bias(torch_linear(torch_linear(x, t.at("mix.weight")), t.at("head.weight")), t.at("head.bias"));

    check_gives(network.model(), input, {.size = {10, 9, 12}}, x);
    const ModelInfo info = network.model().info();
    CHECK(info.values == std::vector<std::string>{"depth"});
    CHECK(info.sparse->codes == std::vector<std::vector<int>>{{2}, {3, 4}});
}

TEST_CASE("a network in MinkowskiEngine's layout gives its results, below zero too") {
    const DescribedNetwork network = minkowski_network();
    const auto tensor = [&](const std::string& name) { return network.tensors.at("module." + name); };

    const SparseTensor input = random_tensor({14, 11, 12}, -6, 300);
    const SparseTensor conv0 = rectified(batch_normed(minkowski_convolution(input, tensor("conv0.kernel"), 3),
                                                      network.tensors, "module.bn0.bn", 1e-5));
    const SparseTensor even = summed(minkowski_convolution(conv0, tensor("even.kernel"), 2), conv0);
    const SparseTensor down = summed(minkowski_convolution(even, tensor("down.kernel"), 3, 2),
                                     minkowski_convolution(even, tensor("shortcut.kernel"), 1, 2));
    const SparseTensor wide = rectified(minkowski_convolution(down, tensor("wide.kernel"), 3, 1, 2));
    SparseTensor x =
        summed(minkowski_transposed(minkowski_max_pool(wide, 2, 2), wide, tensor("back.kernel"), 3), wide);
    x = joined(minkowski_transposed(x, even, tensor("up.kernel"), 2), even);
    x = with_bias(minkowski_convolution(x, tensor("mix.kernel"), 1), tensor("mix.bias"));
    x = with_bias(torch_linear(x, tensor("final.linear.weight")), tensor("final.linear.bias"));

    check_gives(network.model(), input, {}, x);
    CHECK(network.model().info().classes == std::vector<std::string>{"0", "1", "2"});
}

TEST_CASE("Smart-Tree finds the radii and the axes of a generated tree" * doctest::skip(no_real_data())) {
    const std::filesystem::path folder = real_data() / "models/smart_tree";
    const Model model(folder / "noble-elevator-58_model_weights.safetensors");
    const ModelInfo& info = model.info();
    CHECK(info.classes == std::vector<std::string>{"wood", "foliage"});
    CHECK(info.values.at(0) == "log_radius");
    CHECK(info.sparse->voxel_size == 0.01);

    const std::vector<float> stored = io::read_npy(folder / "synthetic_coords.npy").values;
    const std::vector<float> truth = io::read_npy(folder / "synthetic_points_truth.npy").values;
    const std::size_t count = stored.size() / 3;
    std::vector<float> positions;
    for (std::size_t i = 0; i < count; ++i)
        positions.insert(positions.end(), &truth[7 * i], &truth[7 * i + 3]);
    const Context& context = shared_context();
    // The figures are those of the smallest grid, whose edge drops sites of the strided layers.
    const Sites sites(
        Array::upload(context, std::vector<std::int32_t>(stored.begin(), stored.end()), {count, 3}),
        {.size = {55, 172, 124}});
    const std::vector<float> output =
        infer(Network(context, model), sites, Array::upload(context, positions, {count, 3}))
            .download<float>();
    REQUIRE(output.size() == 6 * count);

    double cosines = 0;
    std::map<long, std::vector<double>> radii;  // in millimetres, by the true one
    for (std::size_t i = 0; i < count; ++i) {
        const float* row = &output[6 * i];
        cosines +=
            std::inner_product(row + 1, row + 4, &truth[7 * i + 3], 0.0) / std::hypot(row[1], row[2], row[3]);
        radii[std::lround(1000 * truth[7 * i + 6])].push_back(1000 * std::exp(row[0]));
    }
    CHECK(std::abs(cosines / static_cast<double>(count) - 0.967) < 0.0005);
    for (const auto& [radius, median] : {std::pair{60, 60.5}, {30, 31.7}, {20, 21.4}}) {
        std::vector<double>& found = radii.at(radius);
        std::ranges::sort(found);
        CHECK(std::abs(found[found.size() / 2] - median) < 0.05);
    }
}

}  // namespace
}  // namespace pointcl::test
