#include <pointcl/align.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <random>

#include <fmt/format.h>

#include <pointcl/io.hpp>
#include <pointcl/simulate.hpp>

#include "support/contexts.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

using namespace pointcl;
using namespace pointcl::test;

namespace {

using Scan = std::vector<Vector3>;

constexpr Vector3 projected{500'000, 5'000'000, 300};

Scan moved(const PointView& points, const Pose& pose = {}) {
    Scan scan(points.size());
    for (std::size_t row = 0; row < scan.size(); ++row) scan[row] = pose.apply(points[row]);
    return scan;
}

Scan simulated(survey::SimulatedScene scene, std::uint64_t points) {
    return moved(survey::simulate({.scene = scene, .points = points}).points(), {.translation = projected});
}

Scan real(const char* name) {
    return moved(io::read(real_data() / "scans" / name, {.coordinates_only = true}).points());
}

/// Noisy points of a surface over the unit square.
Scan sampled(unsigned seed, double noise, const std::function<Vector3(double, double)>& surface) {
    std::mt19937 random(seed);
    std::uniform_real_distribution<double> share;
    std::normal_distribution<double> error(0, noise);
    Scan scan(30'000);
    for (Vector3& point : scan) {
        const double u = share(random);
        point = surface(u, share(random));
        for (double& coordinate : point) coordinate += error(random);
    }
    return scan;
}

/// The east and the west of a scan. They have no point in common, and a strip with `overlap` of its points.
std::pair<Scan, Scan> two_parts(const Scan& scan, double overlap) {
    Scan sorted = scan;
    std::ranges::sort(sorted);
    const auto x_at = [&](double share) {
        return sorted[std::lround(share * static_cast<double>(scan.size()))][0];
    };
    const double low = x_at(0.5 - overlap / 2), high = x_at(0.5 + overlap / 2);
    std::mt19937 random(1);
    Scan east, west;
    for (const Vector3& point : scan) {
        const bool heads = random() % 2 == 0;
        if (heads && point[0] > low) east.push_back(point);
        if (!heads && point[0] < high) west.push_back(point);
    }
    return {east, west};
}

/// A turn about the scan's centre and a nearly upright axis, and a shift.
Pose offset(const Scan& scan, const Vector3& shift = {0.8, -0.5, 0.3}, double degrees = 0.5) {
    Pose centred, placed{.translation = shift};
    for (const Vector3& point : scan) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            centred.translation[axis] -= point[axis] / static_cast<double>(scan.size());
            placed.translation[axis] += point[axis] / static_cast<double>(scan.size());
        }
    }
    const double half = degrees * std::numbers::pi / 360, sine = std::sin(half) / std::sqrt(1.02);
    return placed * Pose::from_quaternion({0.1 * sine, -0.1 * sine, sine, std::cos(half)}) * centred;
}

/// The RMS distance between where two poses put the points.
double apart(const Scan& scan, const Pose& a, const Pose& b = {}) {
    double sum = 0;
    for (const Vector3& point : scan) {
        const Vector3 p = a.apply(point), q = b.apply(point);
        for (std::size_t axis = 0; axis < 3; ++axis) sum += std::pow(p[axis] - q[axis], 2);
    }
    return std::sqrt(sum / static_cast<double>(scan.size()));
}

Alignment aligned(const Scan& source, const Scan& target, const AlignOptions& options = {}) {
    return align(shared_context(), PointView(source), PointView(target), options);
}

/// Displaces the source, and checks that it comes back to within `limit` of where `truth` puts it.
Alignment check_return(const std::string& name, const Scan& source, const Scan& target, const Pose& away,
                       double limit, const Pose& truth = {}) {
    const Alignment result = aligned(moved(PointView(source), away), target);
    const double error = apart(source, result.pose * away, truth);
    INFO(
        fmt::format("{}: error {:.3f} to {:.4f}, residual {:.3f} to {:.3f}, overlap {:.2f}, {} iterations {}",
                    name, apart(source, away, truth), error, result.rms_before, result.rms_after,
                    result.overlap, result.iterations, result.failure));
    CHECK(error < limit);
    CHECK((result.converged && result.free_directions == 0 && result.rms_after < result.rms_before));
    return result;
}

/// From some points of `from` to the nearest of `to`, by brute force.
double median_gap(const Scan& from, const Scan& to) {
    std::vector<double> squares;
    for (std::size_t row = 0; row < from.size(); row += 30) {
        double& least = squares.emplace_back(INFINITY);
        for (const auto& [x, y, z] : to) {
            const double dx = x - from[row][0], dy = y - from[row][1], dz = z - from[row][2];
            least = std::min(least, dx * dx + dy * dy + dz * dz);
        }
    }
    std::ranges::sort(squares);
    return std::sqrt(squares[squares.size() / 2]);
}

void check_failure(const Alignment& result, const std::string& cause, const Pose& initial = {}) {
    INFO(result.failure);
    CHECK(!result.converged);
    CHECK(!result.failure.empty());
    CHECK(result.failure.find(cause) != std::string::npos);
    CHECK(result.pose == initial);
}

Vector3 hills(double u, double v) {
    return {100 * u, 100 * v, std::sin(11 * u) + std::cos(14 * v + 4 * u)};
}

}  // namespace

TEST_CASE("align: simulated scans in projected coordinates return from a known offset") {
    const auto [car, road] = two_parts(simulated(survey::SimulatedScene::street, 200'000), 0.4);
    check_return("street", car, road, offset(car), 0.003);
    const auto [east, west] = two_parts(simulated(survey::SimulatedScene::airborne, 300'000), 0.4);
    const double overlap = check_return("airborne", east, west, offset(east), 0.03).overlap;
    CHECK(std::abs(overlap - 0.4 / 0.7) < 0.07);
}

TEST_CASE("align: densities may differ either way") {
    const Scan dense = simulated(survey::SimulatedScene::terrestrial, 300'000);
    const Scan thin = simulated(survey::SimulatedScene::terrestrial, 20'000);
    check_return("dense on thin", dense, thin, offset(dense), 0.005);
    check_return("thin on dense", thin, dense, offset(thin), 0.005);
}

TEST_CASE("align: outliers, invalid points and far strays do not disturb it") {
    const Scan clean = simulated(survey::SimulatedScene::terrestrial, 150'000);
    Scan target = simulated(survey::SimulatedScene::terrestrial, 140'000);
    Scan source = clean;
    std::mt19937 random(1);
    std::uniform_real_distribution<double> within(-60, 60);
    for (int i = 0; i < 30'000; ++i) {
        source.push_back({projected[0] + within(random), projected[1] + within(random),
                          projected[2] + 8 + within(random) / 6});
    }
    for (Scan* scan : {&source, &target}) {
        for (const double mark : {0.0, std::nan(""), HUGE_VAL, -3.4e38})
            scan->insert(scan->end(), 2000, {mark, mark, mark});
    }
    const Alignment result = aligned(source, target, {.initial = offset(clean)});
    CHECK(result.converged);
    CHECK(apart(clean, result.pose) < 0.01);
}

TEST_CASE("align: a scan in its own frame is refined from the initial pose, the same on every run") {
    const Pose truth = Pose::from_quaternion({0.02, 0.01, 0.8, 0.6}, projected);
    const Scan local = sampled(1, 0.01, hills);
    const Scan site = moved(PointView(sampled(2, 0.01, hills)), truth);
    const AlignOptions options{.initial = truth * offset(local)};
    const Alignment result = aligned(local, site, options);
    CHECK(apart(local, result.pose, truth) < 0.005);
    CHECK(result.rms_before > 0.25);
    CHECK(result.rms_after > 0.008);  // two noises of 0.01, less what the voxels average away
    CHECK(result.rms_after < 0.016);
    CHECK(result.overlap > 0.95);
    CHECK(result.iterations > 1);
    CHECK(aligned(local, site, options).pose == result.pose);
}

TEST_CASE("align: what the surfaces leave open is counted, and does not drift") {
    const auto check_free = [](const std::function<Vector3(double, double)>& surface, double noise, int free,
                               const Vector3& kept) {
        const Scan source = sampled(1, noise, surface);
        const Alignment result =
            aligned(source, sampled(2, noise, surface), {.initial = {.translation = {0.8, -0.5, 0.3}}});
        CHECK(result.converged);
        CHECK(result.free_directions == free);
        CHECK(apart(source, result.pose, {.translation = kept}) < 0.01);
    };
    const auto field = [](double u, double v) { return Vector3{40 * u, 40 * v, 0}; };
    check_free(field, 0.005, 3, {0.8, -0.5, 0});
    check_free(field, 0.1, 3, {0.8, -0.5, 0});
    const auto corridor = [](double u, double v) {
        return Vector3{40 * u, std::clamp(12 * v - 4, 0.0, 4.0), std::max(0.0, std::abs(12 * v - 6) - 2)};
    };
    check_free(corridor, 0.005, 1, {0.8, 0, 0});
}

TEST_CASE("align: clouds that do not fit keep the initial pose, and say why") {
    const Scan source = sampled(1, 0.01, hills), target = sampled(2, 0.01, hills);
    const Pose far{.translation = {1000, 0, 0}};
    check_failure(aligned(source, target, {.initial = far}), "too few points", far);
    check_failure(aligned({}, target), "too few points");
    check_failure(aligned(source, {}), "too few points");
    check_failure(aligned(Scan(500, {1, 2, 3}), target), "too few points");
    const Pose corner{.translation = {95, 95, 0}};
    check_failure(aligned(source, target, {.initial = corner}), "lies on the target", corner);
    const Pose slid{.translation = {2, 0, 0}};
    check_failure(aligned(source, target, {.initial = slid, .max_distance = 1}), "beyond the limit", slid);
    const auto fog = [](unsigned seed) { return sampled(seed, 5, [](double, double) { return Vector3{}; }); };
    check_failure(aligned(fog(1), fog(2), {.samples = 5000}), "");
}

TEST_CASE("align: a fit of the ground alone fails where both scans have walls") {
    const auto field_with_wall = [](unsigned seed, double wall_x) {
        return sampled(seed, 0.005, [=](double u, double v) {
            return u < 0.9 ? Vector3{44 * u, 40 * v, 0} : Vector3{wall_x, 40 * v, 40 * (u - 0.9)};
        });
    };
    check_failure(aligned(field_with_wall(1, 10), field_with_wall(2, 30)), "the ground");
    // As on a base model of the bare earth.
    const Scan bare = sampled(2, 0.005, [](double u, double v) { return Vector3{40 * u, 40 * v, 0.3}; });
    const Alignment result = aligned(field_with_wall(1, 10), bare);
    CHECK((result.converged && result.free_directions == 3));
    CHECK(std::abs(result.pose.apply({20, 20, 0})[2] - 0.3) < 0.002);
}

TEST_CASE("align: bad options are refused") {
    const auto refused = [](const AlignOptions& options, const std::string& word) {
        check_error([&] { aligned({}, {}, options); }, ErrorCode::invalid_argument, {word});
    };
    for (const double distance : {0.0, -1.0, HUGE_VAL, std::nan("")})
        refused({.max_distance = distance}, "max_distance");
    refused({.samples = 99}, "99");
    refused({.initial = {{{{2, 0, 0}, {0, 2, 0}, {0, 0, 2}}}}}, "rigid");
    refused({.initial = {{{{1, 0, 0}, {0, 1, 0}, {0, 0, -1}}}}}, "rigid");
    refused({.initial = {{{{1.0001, 0, 0}, {0, 1, 0}, {0, 0, 1}}}}}, "rigid");
    refused({.initial = {.translation = {std::nan(""), 0, 0}}}, "finite");
}

TEST_CASE("align: two parts of a real scan return from a known offset" * doctest::skip(no_real_data())) {
    struct Case {
        const char* name;
        double overlap;
        double limit;
    };
    for (const auto& [name, overlap, limit] :
         {Case{"lone-star.laz", 0.4, 0.006}, Case{"lone-star.laz", 0.1, 0.01},
          Case{"LPine1_demo.laz", 0.4, 0.008}, Case{"kitti_00_000000.bin", 0.4, 0.004},
          Case{"ign_st_barth_100m.laz", 0.4, 0.015}, Case{"bcts_3.laz", 0.4, 0.06}}) {
        const auto [east, west] = two_parts(real(name), overlap);
        check_return(name, east, west, offset(east), limit);
    }
}

TEST_CASE("align: a real mobile scan of a forest meets the airborne one" * doctest::skip(no_real_data())) {
    const Scan mobile = real("MLS_Clip.laz"), airborne = real("ALS_Clip.laz");
    // The files are only roughly registered, so the fit from where they lie stands for the truth.
    const Pose best = check_return("as published", mobile, airborne, {}, 0.6).pose;
    const double before = median_gap(airborne, mobile);
    const double after = median_gap(airborne, moved(PointView(mobile), best));
    CHECK(after < 0.8 * before);
    check_return("near", mobile, airborne, offset(mobile), 0.04, best);
    check_return("far", mobile, airborne, offset(mobile, {-1.5, 1.5, 1}, 4), 0.04, best);
    check_return("the other way", airborne, mobile, offset(airborne), 0.1, best.inverse());
    for (const Pose& lost : {offset(mobile, {8, 5, 0}, 0), offset(mobile, {}, 90)})
        check_failure(aligned(mobile, airborne, {.initial = lost}), "", lost);
}

TEST_CASE("align: real scans from a moving car follow its published path" * doctest::skip(no_real_data())) {
    const auto frame = [](int number) {
        return moved(io::read(real_data() / fmt::format("sequence/velodyne/{:06}.bin", number)).points());
    };
    const Scan first = frame(0), last = frame(9);
    Pose chain;
    for (int number = 1; number <= 9; ++number)
        chain = chain * aligned(frame(number), frame(number - 1)).pose;
    const Pose direct = aligned(last, first, {.initial = {.translation = {5, 0, 0}}}).pose;
    const auto [x, y, z] = direct.translation;
    INFO(fmt::format("car: path {:.3f}, chain and direct {:.3f} apart", std::hypot(x, y, z),
                     apart(last, chain, direct)));
    CHECK(std::abs(std::hypot(x, y, z) - 6.385) < 0.05);  // by the tenth line of poses.txt
    CHECK(apart(last, chain, direct) < 0.05);
    // The road fits wherever the car is put, and so does another road.
    check_failure(aligned(last, first), "");
    check_failure(aligned(real("kitti_00_000000.bin"), first), "");
}
