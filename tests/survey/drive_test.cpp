#include <pointcl/simulate.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <set>

#include "support/errors.hpp"
#include "survey/simulate/drive/roadside.hpp"
#include "survey/simulate/drive/traffic.hpp"

using namespace pointcl;
using namespace pointcl::survey;

namespace {

constexpr std::uint8_t building = 6, road_surface = 11, car = 65, person = 66;

bool same(const Cloud& a, const Cloud& b) {
    return a.xyz == b.xyz && std::ranges::equal(a.fields, b.fields, {}, &Field::bytes, &Field::bytes);
}

double distance(const Vector3& a, const Vector3& b) {
    return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

std::vector<Vector3> points_of(const Cloud& frame, std::uint8_t label, const Pose& pose = {}) {
    std::vector<Vector3> points;
    const auto labels = frame.find("classification")->as<std::uint8_t>();
    for (std::size_t row = 0; row < frame.size(); ++row) {
        if (labels[row] == label && distance(frame.points()[row], {}) < 25)
            points.push_back(pose.apply(frame.points()[row]));
    }
    return points;
}

double median(std::vector<double> values) {
    REQUIRE(!values.empty());
    std::ranges::sort(values);
    return values[values.size() / 2];
}

struct Sighting {
    std::uint8_t label = 0;
    std::vector<Vector3> points;
};

/// The cars and people within 50 m, in the street's coordinates.
std::map<std::uint32_t, Sighting> sightings(const Drive& drive, std::size_t index) {
    const Cloud frame = drive.frame(index);
    const Pose pose = drive.pose(index);
    const auto labels = frame.find("classification")->as<std::uint8_t>();
    const auto instances = frame.find("instance")->as<std::uint32_t>();
    std::map<std::uint32_t, Sighting> found;
    std::size_t misnumbered = 0;
    for (std::size_t row = 0; row < frame.size(); ++row) {
        misnumbered += (instances[row] != 0) != (labels[row] == car || labels[row] == person) ? 1 : 0;
        if (instances[row] == 0 || distance(frame.points()[row], {}) > 50) continue;
        found[instances[row]].label = labels[row];
        found[instances[row]].points.push_back(pose.apply(frame.points()[row]));
    }
    CHECK(misnumbered == 0);
    return found;
}

/// The median distance from some points of `from` to their nearest in `to`.
double gap(const std::vector<Vector3>& from, const std::vector<Vector3>& to) {
    std::vector<double> nearest;
    for (std::size_t i = 0; i < from.size(); i += from.size() / 100 + 1) {
        nearest.push_back(INFINITY);
        for (const Vector3& other : to) nearest.back() = std::min(nearest.back(), distance(from[i], other));
    }
    return median(nearest);
}

/// Whether the boxes around two solids overlap, by separating axes.
bool overlap(const Solid& a, const Solid& b) {
    if (std::abs(a.centre[2] - b.centre[2]) > a.half_size[2] + b.half_size[2]) return false;
    constexpr double quarter = std::numbers::pi / 2;
    return std::ranges::none_of(std::array{a.yaw, a.yaw + quarter, b.yaw, b.yaw + quarter}, [&](double axis) {
        const auto reach = [&](const Solid& solid) {
            return solid.half_size[0] * std::abs(std::cos(axis - solid.yaw)) +
                   solid.half_size[1] * std::abs(std::sin(axis - solid.yaw));
        };
        return std::abs((a.centre[0] - b.centre[0]) * std::cos(axis) +
                        (a.centre[1] - b.centre[1]) * std::sin(axis)) > reach(a) + reach(b);
    });
}

/// The solids of the moving things that touch a solid of anything else but the pavement.
std::size_t collisions(const std::vector<Solid>& moving, std::vector<Solid> all) {
    std::erase_if(all, [](const Solid& solid) { return solid.material.label == Label::pavement; });
    const auto x_of = [](const Solid& solid) { return solid.centre[0]; };
    std::ranges::sort(all, {}, x_of);
    return std::ranges::count_if(moving, [&](const Solid& own) {
        return std::any_of(std::ranges::lower_bound(all, x_of(own) - 12, {}, x_of),
                           std::ranges::lower_bound(all, x_of(own) + 12, {}, x_of), [&](const Solid& other) {
                               return other.material.instance != own.material.instance && overlap(own, other);
                           });
    });
}

}  // namespace

TEST_CASE("a drive's frame depends on the options and its index alone") {
    const Drive drive({.points = 5000});
    const Cloud late = drive.frame(1'000'000);
    CHECK(!same(drive.frame(3), drive.frame(4)));
    CHECK(same(late, Drive({.points = 5000}).frame(1'000'000)));
    CHECK(!same(late, Drive({.points = 5000, .seed = 2}).frame(1'000'000)));
    CHECK(drive.pose(40) == Drive({.rate = 5}).pose(20));
    CHECK(drive.frame(25).find("gps_time")->value(0) == 2.5);
}

TEST_CASE("a drive's frames are in the scanner's coordinates, and busy from the start") {
    for (const std::uint64_t seed : {1, 2, 3}) {
        for (const std::size_t index : {0, 50'000}) {
            CAPTURE(seed);
            CAPTURE(index);
            const Drive drive({.points = 60'000, .seed = seed});
            const Cloud frame = drive.frame(index);
            CHECK(std::abs(static_cast<double>(frame.size()) - 60'000) < 8000);
            std::vector<double> heights;
            for (const Vector3& point : points_of(frame, road_surface)) heights.push_back(point[2]);
            CHECK(std::abs(median(heights) + 1.73) < 0.05);
            std::map<std::uint8_t, int> counts;
            for (const auto& [number, seen] : sightings(drive, index)) ++counts[seen.label];
            CHECK(counts[car] >= 6);
            CHECK(counts[person] >= 3);
        }
    }
}

TEST_CASE("the scanner's car goes forward, turns, rocks and stops") {
    const Drive drive;
    double fastest = 0, most_turn = 0, most_tilt = 0, most_slip = 0, least_advance = 0;
    int still = 0;
    for (std::size_t index = 0; index < 1200; ++index) {
        const Pose step = drive.pose(index).inverse() * drive.pose(index + 1);
        fastest = std::max(fastest, 10 * step.translation[0]);
        least_advance = std::min(least_advance, step.translation[0]);
        most_slip = std::max(most_slip, std::hypot(step.translation[1], step.translation[2]));
        most_turn = std::max(most_turn, std::abs(step.rotation[1][0]));
        most_tilt = std::max(most_tilt, std::abs(step.rotation[2][0]));
        still += distance(step.translation, {}) < 1e-6 ? 1 : 0;
    }
    CHECK((fastest > 9 && fastest < 13));
    CHECK(least_advance > -1e-6);
    CHECK(most_slip < 0.03);
    CHECK((most_turn > 0.004 && most_turn < 0.02));
    CHECK((most_tilt > 0.001 && most_tilt < 0.005));
    CHECK((still >= 3 * 19 && still <= 3 * 40));
}

TEST_CASE("under a drive's poses, buildings and parked cars stay put, and traffic moves") {
    const Drive drive({.range_noise = 0});
    const auto walls = [&](std::size_t index) {
        return points_of(drive.frame(index), building, drive.pose(index));
    };
    REQUIRE(distance(drive.pose(0).translation, drive.pose(5).translation) > 2);
    CHECK(gap(walls(0), walls(5)) < 0.08);

    std::map<std::uint8_t, int> moved, stayed;
    for (const std::size_t first : {0, 400, 800}) {
        const auto before = sightings(drive, first);
        for (const auto& [number, after] : sightings(drive, first + 10)) {
            if (!before.contains(number) || after.points.size() < 20) continue;
            CHECK(before.at(number).label == after.label);
            const double shift = gap(before.at(number).points, after.points);
            CHECK(shift < (after.label == car ? 18 : 2.5));
            moved[after.label] += shift > (after.label == car ? 3 : 0.6) ? 1 : 0;
            stayed[after.label] += shift < 0.15 ? 1 : 0;
        }
    }
    CHECK(moved[car] >= 3);
    CHECK(stayed[car] >= 3);
    CHECK(moved[person] >= 3);
}

TEST_CASE("nothing in a drive goes through anything, though people cross") {
    for (const std::uint64_t seed : {1, 2, 3}) {
        CAPTURE(seed);
        const Road road{Random(seed)};
        const Traffic traffic(road, Random(seed + 100));
        std::set<std::uint32_t> crossers;
        std::size_t touching = 0;
        for (int step = 0; step < 300; ++step) {
            const double time = 0.4 * step;
            const Reach reach{traffic.own_progress(time) - 40, traffic.own_progress(time) + 40};
            World world{.height = [&](double x, double y) { return road.height(x, y); }};
            traffic.add_to(world, reach, time);
            const auto [x, y, yaw] = traffic.own_place(time);
            world.solids.push_back(
                {Shape::box, {x, y, road.height(x, y) + 0.9}, {2.3, 0.9, 0.8}, {.instance = ~0U}, yaw});
            const std::vector<Solid> moving = world.solids;
            for (const auto& [shape, centre, size, material, turn] : moving) {
                if (material.label == Label::person && std::abs(centre[1] - road.place(centre[0], 0).y) < 1)
                    crossers.insert(material.instance);
            }
            add_roadside(world, road, reach);
            touching += collisions(moving, world.solids);
        }
        CHECK(touching == 0);
        CHECK(crossers.size() >= 3);
    }
}

TEST_CASE("a drive refuses what is out of range") {
    const auto refuses = [](const DriveOptions& options, std::size_t index, const char* word) {
        test::check_error([&] { (void)Drive(options).frame(index); }, ErrorCode::invalid_argument, {word});
    };
    refuses({.points = 0}, 0, "points");
    refuses({.points = 10'000'001}, 0, "points");
    refuses({.range_noise = -1}, 0, "range_noise");
    refuses({.rate = 0}, 0, "rate");
    refuses({.rate = NAN}, 0, "rate");
    refuses({}, 1'000'000'001, "past the end");
    CHECK(Drive({.points = 1}).frame(1'000'000'000).size() <= 64);
}
