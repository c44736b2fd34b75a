// The device checks of point networks and their operators.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <memory>
#include <numeric>
#include <random>

#include <pointcl/pointcl.hpp>

#include "device_checks.hpp"
#include "reference/clouds.hpp"
#include "reference/features.hpp"
#include "reference/networks.hpp"
#include "reference/sampling.hpp"

namespace cli {
namespace {

using namespace pointcl;
using reference::NetworkDesign;
using reference::Rows;

constexpr int feature_k = 5;

/// Different cells of a lattice, whose squared distances float32 holds exactly.
reference::Cloud lattice_cells() {
    reference::Cloud points = reference::lattice(16, 16, 4, 0.25);
    std::ranges::shuffle(points, std::mt19937(1));
    points.resize(150);
    return points;
}

std::string rows_fault(const Array& found, const Rows& expected) {
    return found.download<std::int32_t>() == expected ? "" : "wrong rows";
}

template <class Answer>
Rows for_each_point(const reference::Cloud& points, const Answer& answer) {
    Rows all;
    for (const reference::Point& point : points) std::ranges::copy(answer(point), std::back_inserter(all));
    return all;
}

std::string exact_fault(const Context& context, SearchMethod method) {
    const reference::Cloud points = lattice_cells();
    const Batch batch(Points(context, PointView(points)));
    const Array picked = farthest_point_sample(batch, 20, {.method = method});
    const Rows rows = reference::farthest_points(points, 20);
    if (picked.download<std::int32_t>() != rows) return "wrong samples";
    reference::Cloud centres;
    for (const std::int32_t row : rows) centres.push_back(points[row]);
    const Batch selected = select(batch, picked);
    const auto ball = [&](const auto& centre) { return reference::ball(points, centre, 0.8, 8); };
    if (ball_query(batch, selected, {0.8, 8, method}).download<std::int32_t>() !=
        for_each_point(centres, ball))
        return "wrong balls";
    const auto nearest = [&](const auto& centre) { return reference::nearest_rows(points, centre, 3); };
    return rows_fault(knn(batch, selected, {3, method}).indices(), for_each_point(centres, nearest));
}

/// With all points as samples and in every window, the approximations are exact.
std::string morton_order_fault(const Context& context) {
    const reference::Cloud points = lattice_cells();
    const MortonOrder order(Batch(Points(context, PointView(points))), {.shifted = true});
    const Array picked = morton_sample(order, points.size());
    const Rows rows = picked.download<std::int32_t>();
    Rows all(points.size());
    std::iota(all.begin(), all.end(), 0);
    if (!std::ranges::is_permutation(rows, all)) return "wrong samples";

    const Rows samples = morton_upsample(order, points.size()).indices().download<std::int32_t>();
    const auto distances = window_knn(order, points.size(), {.k = 3}).distances().download<float>();
    reference::Cloud centres;
    for (const std::int32_t row : all) {
        if (samples[3 * row] != std::ranges::find(rows, row) - rows.begin()) return "wrong up-sampling";
        const reference::Point& third = points[reference::nearest_rows(points, points[row], 4).back()];
        if (!(std::abs(distances[3 * row + 2] - reference::distance(points[row], third)) < 1e-5))
            return "wrong neighbours";
        centres.push_back(points[rows[row]]);
    }
    const auto ball = [&](const auto& centre) { return reference::ball(points, centre, 0.8, 8); };
    return rows_fault(window_ball_query(order, picked, points.size(), {0.8, 8}),
                      for_each_point(centres, ball));
}

Array upload(const Context& context, const reference::Table& table) {
    return Array::upload(context, table.values, {table.count, table.width});
}

std::string gemm_fault(const Context& context, GemmBackend backend) {
    const reference::Product product{reference::random_table(200, 3, 1), reference::random_table(3, 83, 2),
                                     reference::random_table(1, 83, 3).values, 0.2F, 100};
    const GemmOptions options{Array::upload(context, product.bias), product.negative_slope,
                              product.max_of_rows, backend};
    return product.fault(
        gemm(upload(context, product.left), upload(context, product.right), options).download<float>());
}

std::string features_fault(const Context& context) {
    constexpr int k = feature_k;
    const reference::Table table = reference::random_table(50, 19);
    const Array features = upload(context, table);
    const Neighbors found = feature_knn(features, {.k = k});
    const Rows rows = found.indices().download<std::int32_t>();
    const auto distances = found.distances().download<float>();
    Rows sorted = rows;
    for (auto row = sorted.begin(); row != sorted.end(); row += k) std::sort(row, row + k);
    for (const std::string& fault :
         {reference::feature_knn_fault(table, {0, 50}, k, rows, distances),
          reference::grouping_fault(table, rows, group(features, found.indices()).download<float>()),
          reference::interpolation_fault(table, k, rows, distances,
                                         interpolate(features, found).download<float>()),
          rows_fault(sort_neighbors(found.indices()), sorted)}) {
        if (!fault.empty()) return fault;
    }
    return "";
}

Model model_from(const std::string& bytes) {
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::tmpfile(), std::fclose);
    if (!file || std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() ||
        std::fflush(file.get()) != 0)
        throw Error(ErrorCode::io, "a temporary file for the model cannot be written");
    return Model("/dev/fd/" + std::to_string(fileno(file.get())));
}

std::string network_fault(const Context& context, const NetworkDesign& design) {
    const reference::Tensors tensors = reference::seeded_tensors(design);
    const Network network(context,
                          model_from(reference::to_safetensors(tensors, reference::metadata_of(design))));
    const reference::Table input = reference::random_table(30, design.channels);
    reference::Features rows;
    for (std::size_t row = 0; row < input.count; ++row)
        rows.push_back({input.at(row, 0), input.at(row, 1), input.at(row, 2)});
    reference::Neighborhoods exact;
    const auto found = infer(network, upload(context, input), {.categories = {1}}).download<float>();
    reference::Channels expected;
    for (const reference::Channels& row : reference::forward(design, tensors, rows, 1, exact))
        expected.insert(expected.end(), row.begin(), row.end());
    const auto is_near = [](double one, double other) {
        return std::abs(one - other) < 1e-3 * (1 + std::abs(other));
    };
    return std::ranges::equal(found, expected, is_near) ? "" : "wrong outputs";
}

/// Its edges take one layer, three and four, which are three kernels on a CPU.
std::string pointnet2_fault(const Context& context) {
    return network_fault(context,
                         {.task = NetworkDesign::Task::parts,
                          .categories = 2,
                          .levels = {{9, {{0.5, 3, {7}}, {0.9, 5, {6, 17, 9}}, {1.2, 4, {5, 6, 7, 8}}}}},
                          .propagation = {{9}, {11}},
                          .global = {18},
                          .head = {10, 4}});
}

std::string dgcnn_fault(const Context& context) {
    return network_fault(context, {.family = NetworkDesign::Family::dgcnn,
                                   .task = NetworkDesign::Task::parts,
                                   .categories = 2,
                                   .k = feature_k + 1,
                                   .transform = {5, 6, 7, 8, 9},
                                   .stages = {{7, 9}, {6, 8}, {10}},
                                   .category_width = 3,
                                   .global = {18},
                                   .head = {10, 9, 8, 4}});
}

}  // namespace

std::vector<DeviceCheck> network_checks() {
    return {
        {"sampling and balls, partitioned",
         [](const Context& context) { return exact_fault(context, SearchMethod::partitioned); }},
        {"sampling and balls, brute force",
         [](const Context& context) { return exact_fault(context, SearchMethod::brute); }},
        {"Morton sampling and windows", morton_order_fault},
        {"matrix product, default",
         [](const Context& context) { return gemm_fault(context, GemmBackend::automatic); }},
        {"matrix product, tiled",
         [](const Context& context) { return gemm_fault(context, GemmBackend::tiled); }},
        {"features: kNN, grouping, blending", features_fault},
        {"PointNet++", pointnet2_fault},
        {"DGCNN", dgcnn_fault},
    };
}

}  // namespace cli
