// A program written against release 0.1. It runs in a copy of the folder `stored`.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <source_location>

#include <pointcl/coverage.hpp>
#include <pointcl/infer_job.hpp>
#include <pointcl/io.hpp>
#include <pointcl/offload.hpp>
#include <pointcl/picture.hpp>
#include <pointcl/pointcl.hpp>
#include <pointcl/simulate.hpp>
#include <pointcl/survey.hpp>
#include <pointcl/watch.hpp>

namespace {

namespace survey = pointcl::survey;
using Floats = std::vector<float>;
using Rows = std::vector<std::int32_t>;

void expect(bool holds, std::source_location place = std::source_location::current()) {
    if (!holds) throw std::runtime_error("line " + std::to_string(place.line()) + " does not hold");
}

bool near(const pointcl::Array& found, const Floats& wanted) {
    return std::ranges::equal(found.download<float>(), wanted,
                              [](float a, float b) { return std::abs(a - b) < 1e-5F; });
}

struct Return {
    double x, y, z;
};

/// Points at 0, 1, 3 and 7 along a georeferenced line.
std::vector<Return> line() {
    return {{500'000, 5e6, 10}, {500'001, 5e6, 10}, {500'003, 5e6, 10}, {500'007, 5e6, 10}};
}

void search(const pointcl::Context& context) {
    const std::vector<Return> scan = line();
    const pointcl::PointView view(scan, &Return::x, &Return::y, &Return::z);
    const pointcl::Index index(context, view);
    expect(near(pointcl::density(index, {.k = 2}), {1 / 4.F, 1 / 3.F, 1 / 5.F, 1 / 10.F}));
    expect(near(pointcl::density(index, {.k = 2, .measure = pointcl::DensityMeasure::spacing}),
                {2, 1.5, 2.5, 5}));

    const pointcl::Neighbors found = pointcl::knn(index, {.k = 1, .method = pointcl::SearchMethod::brute});
    expect(found.indices().download<std::int32_t>() == Rows{1, 0, 1, 2});
    expect(found.distances().shape() == pointcl::Shape{4, 1} && near(found.distances(), {1, 1, 2, 4}));
    expect(pointcl::radius_search(index, 2).indices().download<std::int32_t>() == Rows{1, 0, 2, 1});
    expect(near(pointcl::nearest_distances(index, view), {0, 0, 0, 0}));
    expect(pointcl::radius_outliers(index, {.radius = 2, .min_neighbors = 1}).download<std::uint8_t>() ==
           std::vector<std::uint8_t>{0, 0, 0, 1});

    const pointcl::Batch batch(pointcl::Points(context, view));
    const pointcl::Array picked = pointcl::farthest_point_sample(batch, 2, {.first = 0});
    expect(picked.download<std::int32_t>() == Rows{0, 3});
    const pointcl::Array balls =
        pointcl::ball_query(batch, pointcl::select(batch, picked), {.radius = 1.5, .k = 2});
    expect(balls.download<std::int32_t>() == Rows{0, 1, 3, 3});
    const pointcl::Neighbors window = pointcl::window_knn(pointcl::MortonOrder(batch), 4, {.k = 1});
    expect(window.indices().shape() == pointcl::Shape{4, 1});

    try {
        pointcl::knn(index, {.k = 0});
        expect(false);
    } catch (const pointcl::Error& error) {
        expect(error.code() == pointcl::ErrorCode::invalid_argument);
    }
}

void measure_to_a_mesh(const pointcl::Context& context) {
    const std::vector<pointcl::Vector3> corners{{0, 0, 0}, {4, 0, 0}, {0, 4, 0}, {0, 0, 4}};
    const pointcl::Surface surface(context, pointcl::convex_hull(pointcl::PointView(corners)));
    const pointcl::Scene scene{{.surface = surface, .pose = {.translation = {10, 0, 0}}}};
    const std::vector<pointcl::Vector3> probes{{11, 1, -2}, {11, 1, 0.25}};
    const auto found = pointcl::signed_distance(scene, pointcl::PointView(probes), {.gradients = true});
    expect(surface.facts().closed && near(found.distances(), {2, -0.25}));
    expect(near(found.gradients(), {0, 0, -1, 0, 0, -1}));
}

void convolve_and_train(const pointcl::Context& context) {
    const auto upload = [&](const auto& values, const pointcl::Shape& shape) {
        return pointcl::Array::upload(context, values, shape);
    };
    const pointcl::Sites sites(upload(Rows{1, 1, 1, 1, 1, 2, 5, 5, 5}, {3, 3}));
    const pointcl::RuleBook rules(sites,
                                  pointcl::Filter{.size = {3}, .sites = pointcl::OutputSites::submanifold});
    const pointcl::Array features = upload(Floats{1, 2, 4}, {3, 1});
    expect(near(pointcl::convolve(rules, {.active = features}, upload(Floats(27, 1), {27, 1, 1})).active,
                {3, 3, 4}));

    const pointcl::Model model = pointcl::make_model({.notation = "unet:4-8", .classes = {"low", "high"}});
    pointcl::Trainer trainer(context, model, {.weight_decay = 0});
    expect(trainer.step(sites, features, upload(Rows{0, 0, 1}, {3}), {.learning_rate = 0.01F}).labelled == 3);
    const pointcl::Network network(context, trainer.model());
    expect(pointcl::infer(network, sites, features).shape() == pointcl::Shape{3, 2});
}

void work_on_files() {
    const pointcl::Cloud scan = pointcl::io::read("scan.laz");
    const survey::Report report =
        survey::density({.inputs = {"scan.laz"}, .outputs = {"dense.ply"}, .field = "again"}, {.k = 10});
    expect(report.points == scan.size());
    const pointcl::Cloud dense = pointcl::io::read("dense.ply");
    const pointcl::Field* const stored = dense.find("density");
    const pointcl::Field* const again = dense.find("again");
    expect(stored != nullptr && again != nullptr);
    expect(std::ranges::equal(stored->as<float>(), again->as<float>(),
                              [](float a, float b) { return std::abs(a / b - 1) < 1e-3F; }));
    survey::write_picture("map.png", dense.points(), again->as<float>(), {.title = "Site", .size = 400});

    const survey::Coverage verdict =
        survey::coverage({.inputs = {"scan.laz"}}, {.regions = "site/regions.geojson"});
    expect(!verdict.passed && verdict.regions.at(0).name == "Yard");
    const pointcl::Model model("segmenter.safetensors");
    const survey::InferReport labelled =
        survey::infer({.inputs = {"scan.laz"}, .outputs = {"labels.npy"}}, model);
    expect(labelled.classes.size() == model.info().classes.size());
    expect(survey::watch({}, {.folder = "site", .once = true, .refine = true}).points > 0);
}

void offload(const pointcl::Context& context) {
    const pointcl::offload::Server server(context, pointcl::offload::street_model(),
                                          {.port = 0, .key = "test.key", .allow = {"test.pub"}});
    pointcl::offload::Client client(
        {.server = server.address(), .key = "test.key", .server_key = "test.pub", .timeout = 120});
    const survey::Drive drive({.seed = 7});
    expect(client.wait(120));
    client.push(drive.frame(0).points());
    expect(client.wait(120));
    const pointcl::offload::FrameResult result = client.push(drive.frame(1).points());
    expect(std::ranges::count(result.boxes, "car", &pointcl::Detection::name) > 0);
}

}  // namespace

int main() try {
    const pointcl::Context context(pointcl::find_device(), {.memory_budget = 1 << 30});
    search(context);
    measure_to_a_mesh(context);
    convolve_and_train(context);
    work_on_files();
    offload(context);
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
