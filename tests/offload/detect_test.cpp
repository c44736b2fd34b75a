#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <random>
#include <set>

#include "offload/codec/decoder.hpp"
#include "offload/detect/box_fit.hpp"
#include "offload/detect/clusters.hpp"
#include "offload/detect/frame_detector.hpp"
#include "offload/frames.hpp"
#include "offload/objects.hpp"
#include "support/contexts.hpp"
#include "support/errors.hpp"

namespace pointcl::test {
namespace {

using namespace offload;

TEST_CASE("clusters are those of comparing every pair") {
    std::mt19937 random(2);
    for (const auto& [reach, rise] : {std::pair{1.5, 1}, {2.0, 2}, {3.0, 6}}) {
        std::set<nn::Site> all;
        const auto within = [&](unsigned size) { return static_cast<int>(random() % size); };
        while (all.size() < 500) all.insert({within(50), within(50), within(rise == 6 ? 90 : 14)});
        const std::vector<nn::Site> sites(all.begin(), all.end());
        std::vector<std::uint32_t> labels(sites.size());
        std::iota(labels.begin(), labels.end(), 0);
        std::vector<nn::SiteKey> keys;
        for (std::size_t i = 0; i < sites.size(); ++i) {
            keys.push_back(nn::key_of(sites[i]));
            for (std::size_t j = 0; j < i; ++j) {
                const nn::Site &a = sites[i], &b = sites[j];
                if (std::hypot(a[0] - b[0], a[1] - b[1]) <= reach && std::abs(a[2] - b[2]) <= rise)
                    std::ranges::replace(labels, +std::max(labels[i], labels[j]),
                                         +std::min(labels[i], labels[j]));
            }
        }
        std::vector<std::uint32_t> found(sites.size(), UINT32_MAX);
        const auto clusters = find_clusters(keys, reach, rise);
        for (const auto& members : clusters)
            for (const std::uint32_t member : members) found[member] = members.front();
        CHECK(found == labels);
        CHECK(clusters.size() < sites.size() * 9 / 10);
    }
}

TEST_CASE("a box fits a car that is seen from a corner") {
    for (const double yaw : {0.0, 0.3, 0.78, -1.1, 1.5}) {
        const Detection truth{.centre = far_origin, .size = {4.4, 1.8, 1.5}, .yaw = yaw};
        Cloud cloud;
        for (int step = 0; step <= 100; ++step) {
            for (const double z : {-0.75, 0.0, 0.75}) {
                const double along = step / 100.0 - 0.5;
                cloud.xyz.insert(cloud.xyz.end(), {4.4 * along, 0.9, z, -2.2, 1.8 * along, z});
            }
        }
        const Frame frame = frame_of(moved(cloud, turned(yaw, far_origin)));
        const Slab slab = make_slab(frame.places, grid_voxels);
        std::vector<std::uint32_t> voxels(slab.voxels.size());
        std::iota(voxels.begin(), voxels.end(), 0);
        const Detection box = fit_box(frame.grid, slab, voxels);
        CHECK(overlaps({box}, {truth}).front() > 0.96);
        CHECK(std::abs(box.yaw - yaw) < 0.01);
    }
}

TEST_CASE("overlaps are those of counting points") {
    std::mt19937 random(3);
    std::uniform_real_distribution<double> even(-1, 1);
    const auto draw = [&] {
        return Detection{"car",
                         1,
                         {even(random), even(random), even(random) / 2},
                         {3 + even(random), 1.5 + even(random), 1.5},
                         1.5 * even(random)};
    };
    for (int round = 0; round < 12; ++round) {
        const Detection a = draw(), b = draw();
        double both = 0, either = 0;
        for (int i = 0; i < 200'000; ++i) {
            const Vector3 point{3.5 * even(random), 3.5 * even(random), 1.3 * even(random)};
            both += holds(a, point) && holds(b, point);
            either += holds(a, point) || holds(b, point);
        }
        CHECK(std::abs(overlaps({a}, {b}).front() - both / either) < 0.01);
        CHECK(overlaps({a}, {a}).front() == doctest::Approx(1));
    }
}

TEST_CASE("a box has one partner of its class, and the rest count 0") {
    const Detection car{"car", 1, {}, {4, 2, 1}}, near{"car", 1, {1, 0, 0}, {4, 2, 1}},
        other{"van", 1, {}, {4, 2, 1}};
    CHECK(overlaps({near, car}, {car, other}) == std::vector<double>{1, 0, 0});
    CHECK(overlaps({near}, {car}).front() == doctest::Approx(0.6));
    CHECK(overlaps({}, {}).empty());
}

TEST_CASE("the built-in model finds the cars and people nearby") {
    Detector detector(shared_context(), street_model());
    std::map<std::string, std::vector<double>> found;
    for (const std::size_t index : {0, 150, 300, 450}) {
        const Cloud frame = drive.frame(index);
        const std::vector<Detection> boxes = detector.detect(frame.points());
        CHECK(std::ranges::is_sorted(boxes, std::greater(), &Detection::score));
        for (const auto& [instance, object] : objects_in(frame, 150)) {
            const auto covers = [&, &own = object](const Detection& box) {
                const auto inside = std::ranges::count_if(
                    own.points, [&](const Vector3& point) { return holds(box, point); });
                return box.name == own.name && inside > std::ssize(own.points) * 2 / 3 && box.size[0] < 6;
            };
            found[object.name].push_back(std::ranges::any_of(boxes, covers));
        }
    }
    CHECK(found["person"].size() > 3);
    CHECK(mean_of(found["car"]) > 0.8);
    CHECK(mean_of(found["person"]) > 0.6);
}

TEST_CASE("sent in slices and as bare voxels, a frame gives the objects and scores of the raw one") {
    const DetectorSetup setup(shared_context(), street_model(), {});
    const Cloud cloud = moved(drive_frame(0), {.translation = far_origin});
    const std::vector<Detection> raw = Detector(shared_context(), street_model()).detect(cloud.points());
    const Frame frame = frame_of(cloud);
    FrameDetector detector(setup);
    const auto receive = [&](const std::vector<Box>& regions) {
        const RegionMask mask(frame.grid, regions);
        Decoder decoder;
        detector.begin(frame.grid);
        for (const std::string& message : encoded(frame, {voxel_bits, voxel_bits - 3, &mask, 5})) {
            const auto slice = std::get<Slice>(parse_request(message));
            detector.add(make_slab(decoder.decode(slice), slice.end));
        }
        return detector.findings();
    };
    const Findings coarse = receive({}), fine = receive(coarse.regions);
    REQUIRE(raw.size() > 5);
    CHECK(std::ranges::equal(coarse.boxes, raw, {}, &Detection::score, &Detection::score));
    CHECK(mean_of(overlaps(fine.boxes, raw)) > 0.9);
    CHECK(mean_of(overlaps(fine.boxes, raw)) > mean_of(overlaps(coarse.boxes, raw)) + 0.05);
}

TEST_CASE("a frame with no voxel gives no box, and the next frame works") {
    Detector detector(shared_context(), street_model(), {.classes = {"car"}});
    const std::vector<Detection> first = detector.detect(drive_frame(0).points());
    CHECK(std::ranges::count(first, "car", &Detection::name) == std::ssize(first));
    CHECK(detector.detect({}).empty());
    CHECK(detector.detect(PointView(std::vector<float>{NAN, 1, 2})).empty());
    CHECK(detector.detect(drive_frame(0).points()) == first);
}

TEST_CASE("a detector refuses what it cannot use") {
    const auto start = [](const Model& model, const DetectorOptions& options = {}) {
        Detector(shared_context(), model, options);
    };
    const auto design = [](std::vector<std::string> features, std::vector<std::string> classes) {
        return make_model({"unet:8",
                           features.size(),
                           std::move(classes),
                           {.voxel_size = 0.1, .features = std::move(features)}});
    };
    check_error(
        [&] {
            start(design({"one", "count"}, {"other", "car"}));
        },
        ErrorCode::unsupported, {"--features one"});
    check_error([&] { start(design({"one"}, {"road", "car"})); }, ErrorCode::invalid_argument, {"road, car"});
    check_error([&] { start(street_model(), {.classes = {"bus"}}); }, ErrorCode::invalid_argument,
                {"'bus'", "person"});
    check_error([&] { start(street_model(), {.gap = NAN}); }, ErrorCode::invalid_argument, {"gap"});
    std::vector<float> lattice;
    for (int i = 0; i < 520 * 520; ++i) {
        const int row = i / 520;
        lattice.insert(lattice.end(),
                       {0.3F * static_cast<float>(row), 0.3F * static_cast<float>(i % 520), 0});
    }
    check_error([&] { Detector(shared_context(), street_model()).detect(PointView(lattice)); },
                ErrorCode::unsupported, {"262144 voxels"});
}

}  // namespace
}  // namespace pointcl::test
