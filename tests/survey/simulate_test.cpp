#include <pointcl/simulate.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <set>

#include "support/errors.hpp"

using namespace pointcl;
using namespace pointcl::survey;

namespace {

constexpr std::array scenes{SimulatedScene::terrestrial, SimulatedScene::airborne, SimulatedScene::street};
constexpr double tripod_height = 1.8;

template <class T>
std::span<const T> field(const Cloud& cloud, std::string_view name) {
    REQUIRE(cloud.find(name) != nullptr);
    return cloud.find(name)->as<T>();
}

std::span<const std::uint8_t> labels(const Cloud& cloud) {
    return field<std::uint8_t>(cloud, "classification");
}

template <class Predicate>
std::size_t count(const Cloud& cloud, const Predicate& predicate) {
    std::size_t total = 0;
    for (std::size_t row = 0; row < cloud.size(); ++row) total += predicate(cloud.points()[row], row) ? 1 : 0;
    return total;
}

bool same(const Cloud& a, const Cloud& b) {
    return a.xyz == b.xyz && std::ranges::equal(a.fields, b.fields, {}, &Field::bytes, &Field::bytes);
}

bool returns_are_consistent(const Cloud& cloud) {
    const auto number = field<std::uint8_t>(cloud, "return_number");
    const auto returns = field<std::uint8_t>(cloud, "number_of_returns");
    const auto time = field<double>(cloud, "gps_time");
    for (std::size_t first = 0; first < cloud.size(); first += returns[first]) {
        if (returns[first] == 0 || first + returns[first] > cloud.size()) return false;
        for (std::size_t row = first; row < first + returns[first]; ++row) {
            if (number[row] != row - first + 1 || returns[row] != returns[first] || time[row] != time[first])
                return false;
        }
    }
    return std::ranges::is_sorted(time);
}

}  // namespace

TEST_CASE("a scan has exactly the points asked for, within its bounds") {
    for (const SimulatedScene scene : scenes) {
        for (const std::uint64_t points : {0, 1, 2, 3, 7, 100, 1999, 2048, 30'011, 140'000}) {
            INFO(static_cast<int>(scene), ": ", points);
            Simulator simulator({.scene = scene, .points = points, .seed = points, .range_noise = 100});
            const Box box = simulator.bounds();
            const Cloud cloud = simulator.read(SIZE_MAX);
            CHECK(simulator.size() == points);
            CHECK(cloud.size() == points);
            CHECK(returns_are_consistent(cloud));
            CHECK(count(cloud, [&](const Vector3& point, std::size_t) {
                      return std::ranges::equal(box.min, point, std::less{}) &&
                             std::ranges::equal(point, box.max, std::less{});
                  }) == points);
            const Cloud end = simulator.read(10);
            CHECK(end.size() == 0);
            CHECK(end.fields.size() == 6);
            CHECK(end.crs.metres_per_unit == Vector3{1, 1, 1});
        }
    }
}

TEST_CASE("the seed alone decides the points, not the batch size") {
    for (const SimulatedScene scene : scenes) {
        const SimulateOptions options{.scene = scene, .points = 200'000, .seed = 9};
        Simulator simulator(options);
        Cloud joined = simulator.read(1);
        for (std::size_t batch = 3; joined.size() < options.points; batch *= 3)
            joined.append(simulator.read(batch));
        CHECK(same(joined, simulate(options)));
        CHECK(!same(simulate({scene, 500, 1}), simulate({scene, 500, 2})));
    }
}

TEST_CASE("a small scan still covers the whole scene") {
    const Cloud air = simulate({.scene = SimulatedScene::airborne, .points = 300});
    std::set<std::pair<double, double>> hectares;
    for (std::size_t row = 0; row < air.size(); ++row) {
        hectares.emplace(std::floor(air.points()[row][0] / 100),
                         std::floor(air.points()[row][1] / 100 + 0.5));
    }
    CHECK(hectares.size() >= 12);
}

TEST_CASE("the tripod's raster has no missing or doubled wedge") {
    for (const std::uint64_t seed : {1, 2, 3}) {
        const Cloud cloud = simulate({.points = 400'000, .seed = seed});
        std::array<double, 36> wedges{};  // of the bare ground around the tripod
        for (std::size_t row = 0; row < cloud.size(); ++row) {
            const auto [x, y, z] = cloud.points()[row];
            if (std::hypot(x, y) < 6)
                ++wedges.at(static_cast<std::size_t>(18 + 18 * std::atan2(y, x) / std::numbers::pi) % 36);
        }
        CHECK(std::ranges::min(wedges) > 0.92 * std::ranges::max(wedges));
    }
}

TEST_CASE("noise moves points along their rays, by 3 mm") {
    const Cloud exact = simulate({.points = 50'000, .range_noise = 0});
    const Cloud noisy = simulate({.points = 50'000});
    double sum = 0;
    double squares = 0;
    double off_ray = 0;
    for (std::size_t row = 0; row < exact.size(); ++row) {
        const Vector3 a = exact.points()[row];
        const Vector3 b = noisy.points()[row];
        const double error =
            std::hypot(b[0], b[1], b[2] - tripod_height) - std::hypot(a[0], a[1], a[2] - tripod_height);
        off_ray = std::max(off_ray, std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]) - std::abs(error));
        sum += error;
        squares += error * error;
    }
    CHECK(off_ray < 1e-9);
    CHECK(std::abs(sum / 50'000) < 1e-4);
    CHECK(std::abs(std::sqrt(squares / 50'000) - 0.003) < 1e-4);
}

TEST_CASE("on level ground, a tripod's points and their intensity fall off as geometry says") {
    const Cloud cloud = simulate({.points = 300'000});
    const auto in_ring = [&](double inner, double outer) {
        return static_cast<double>(count(cloud, [&](const Vector3& p, std::size_t) {
            return std::hypot(p[0], p[1]) >= inner && std::hypot(p[0], p[1]) < outer &&
                   std::abs(p[2]) < 0.012;
        }));
    };
    const auto angle = [](double inner, double outer) {
        return std::atan(outer / tripod_height) - std::atan(inner / tripod_height);
    };
    CHECK(in_ring(0, 1.7) == 0);
    CHECK(in_ring(2, 3) / in_ring(5, 7) == doctest::Approx(angle(2, 3) / angle(5, 7)).epsilon(0.05));

    const auto intensity = field<std::uint16_t>(cloud, "intensity");
    CHECK(count(cloud, [&](const Vector3& p, std::size_t row) {
              const double expected = 65535 * 0.35 * tripod_height / std::hypot(p[0], p[1], tripod_height);
              return std::hypot(p[0], p[1]) < 7 && labels(cloud)[row] == 2 &&
                     std::abs(intensity[row] / expected - 1) > 0.11;
          }) == 0);
}

TEST_CASE("the farmhouse casts a shadow") {
    const Cloud cloud = simulate({.points = 200'000});
    const auto low_points = [&](double side, double nearest, double farthest) {
        return count(cloud, [&](const Vector3& p, std::size_t) {
            return p[0] > nearest && p[0] < farthest && side * p[1] > 0.15 * p[0] &&
                   side * p[1] < 0.6 * p[0] && p[2] < tripod_height + 0.2 * p[0];
        });
    };
    CHECK(low_points(1, 19.488, 19.512) > 1000);  // its wall
    CHECK(low_points(1, 19.512, 60) == 0);
    CHECK(low_points(-1, 19.512, 60) > 1000);
}

TEST_CASE("flight lines overlap, and only foliage gives further returns") {
    const Cloud cloud = simulate({.scene = SimulatedScene::airborne, .points = 150'000});
    const auto source = field<std::uint16_t>(cloud, "point_source_id");
    const auto number = field<std::uint8_t>(cloud, "return_number");
    std::map<int, std::set<int>> lines_at_y;
    for (std::size_t row = 0; row < cloud.size(); ++row) {
        lines_at_y[static_cast<int>(std::lround(cloud.points()[row][1]))].insert(source[row]);
    }
    CHECK(lines_at_y[-52] == std::set{1, 2});
    CHECK(lines_at_y[0] == std::set{2});
    CHECK(lines_at_y[52] == std::set{2, 3});

    const auto label = labels(cloud);
    CHECK(std::set<int>(label.begin(), label.end()) == std::set{2, 4, 5, 6, 9, 11});
    CHECK(std::ranges::max(number) == 5);
    CHECK(count(cloud, [&](const Vector3&, std::size_t row) { return number[row] > 1 && label[row] == 2; }) >
          1000);
    CHECK(count(cloud, [&](const Vector3& p, std::size_t row) {
              if (number[row] == 1) return false;
              return (label[row - 1] != 4 && label[row - 1] != 5) || p[2] > cloud.points()[row - 1][2] + 0.16;
          }) == 0);
    CHECK(std::ranges::count(label, 9) < 100);  // the pond is 2 % of the tile
}

TEST_CASE("a street frame has 64 beams, and each class is where it belongs") {
    const Cloud cloud = simulate({.scene = SimulatedScene::street, .points = 120'000, .range_noise = 0});
    const auto label = labels(cloud);
    CHECK(std::set<int>(label.begin(), label.end()) == std::set{2, 5, 6, 11, 64, 65, 66, 67});
    std::set<long> elevations;
    const std::size_t misplaced = count(cloud, [&](const Vector3& p, std::size_t row) {
        elevations.insert(std::lround(1e4 * std::atan2(p[2] - 1.9, std::hypot(p[0], p[1] + 1.6))));
        const double across = std::abs(p[1]);
        if (label[row] == 11) return std::abs(p[2]) > 1e-9 || across > 5.5 + 1e-9;
        if (label[row] == 64) return std::abs(p[2] - 0.12) > 1e-9 && std::abs(across - 5.5) > 1e-9;
        if (label[row] == 65) return p[2] > 1.8 || across > 5.5;
        if (label[row] == 66) return p[2] > 2.1 || across < 5.5;
        return label[row] == 6 && across < 9;
    });
    CHECK(misplaced == 0);
    CHECK(elevations.size() == 64);
    CHECK(std::ranges::max(
              field<std::uint16_t>(simulate({SimulatedScene::street, 360'000}), "point_source_id")) == 3);
}

TEST_CASE("bad options of a simulation are refused") {
    const auto refused = [](const SimulateOptions& options, const std::string& word) {
        test::check_error([&] { simulate(options); }, ErrorCode::invalid_argument, {word});
    };
    refused({.points = UINT64_MAX}, "18446744073709551615");
    refused({.range_noise = -1}, "range_noise");
    refused({.range_noise = std::nan("")}, "range_noise");
    refused({.scene = static_cast<SimulatedScene>(7)}, "scene 7");
    test::check_error([] { Simulator({.points = 5}).read(0); }, ErrorCode::invalid_argument);
}
