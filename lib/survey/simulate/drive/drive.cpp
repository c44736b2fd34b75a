// Each frame builds the piece of street around the scanner afresh, and casts one revolution into it.
#include <pointcl/simulate.hpp>

#include <cmath>
#include <vector>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "survey/simulate/drive/roadside.hpp"
#include "survey/simulate/drive/traffic.hpp"
#include "survey/simulate/echoes.hpp"

namespace pointcl::survey {
namespace {

constexpr std::uint64_t max_points = 10'000'000;
constexpr double min_rate = 0.01;
constexpr double max_rate = 1000;
constexpr double max_seconds = 1e8;
constexpr double scanner_height = 1.73;
constexpr double echoes_per_pulse = 0.92;
constexpr double half_world = 84;
constexpr double road_in_sight = 100;
constexpr std::size_t task_pulses = 2048;

enum Stream : std::uint64_t { road_stream, traffic_stream, pulse_stream };

Pose turn_about(std::size_t axis, double angle) {
    std::array<double, 4> quaternion{0, 0, 0, std::cos(angle / 2)};
    quaternion[axis] = std::sin(angle / 2);
    return Pose::from_quaternion(quaternion);
}

double time_of(const DriveOptions& options, std::size_t index) {
    const double time = static_cast<double>(index) / options.rate;
    if (time > max_seconds) {
        fail(ErrorCode::invalid_argument, "simulate: frame {} is past the end of a drive, at {} seconds",
             index, max_seconds);
    }
    return time;
}

/// The street at the time of one frame.
struct Moment {
    double time;
    Road road;
    Traffic traffic;

    Moment(const DriveOptions& options, std::size_t index)
        : time(time_of(options, index)),
          road(Random(options.seed).fork(road_stream)),
          traffic(road, Random(options.seed).fork(traffic_stream)) {}

    /// The car leans with the ground, and rocks on its springs as it goes.
    [[nodiscard]] Pose scanner_pose() const {
        const Place place = traffic.own_place(time);
        const double driven = traffic.own_progress(time);
        const auto rise = [&](double x, double y) {
            return (road.height(place.x + x, place.y + y) - road.height(place.x - x, place.y - y)) / 2;
        };
        const double cos = std::cos(place.yaw);
        const double sin = std::sin(place.yaw);
        const double pitch = 0.003 * std::sin(driven / 1.7) + 0.002 * std::sin(driven / 4.3) - rise(cos, sin);
        const double roll = 0.003 * std::sin(driven / 2.3) + 0.003 * std::sin(driven / 6.1) + rise(-sin, cos);
        Pose pose = turn_about(2, place.yaw) * turn_about(1, pitch) * turn_about(0, roll);
        pose.translation = {place.x, place.y, road.height(place.x, place.y) + scanner_height};
        return pose;
    }

    /// A world lies around its own origin, so this one is shifted by -x and -y.
    [[nodiscard]] World world_around(double x, double y) const {
        World world{.half_width = half_world, .half_depth = half_world};
        world.height = [this](double u, double v) { return road.height(u, v); };
        const double driven = traffic.own_progress(time);
        const Reach reach{driven - road_in_sight, driven + road_in_sight};
        add_roadside(world, road, reach);
        traffic.add_to(world, reach, time);
        for (Solid& solid : world.solids) {
            solid.centre[0] -= x;
            solid.centre[1] -= y;
        }
        world.height = [this, x, y](double u, double v) { return road.height(u + x, v + y); };
        world.cover = [this, x, y](double u, double v) { return road.cover(u + x, v + y); };
        return world;
    }
};

}  // namespace

Drive::Drive(const DriveOptions& options) : options_(options) {
    if (options.points == 0 || options.points > max_points) {
        fail(ErrorCode::invalid_argument, "simulate: a frame has from 1 to {} points, not {}", max_points,
             options.points);
    }
    if (!(options.rate >= min_rate && options.rate <= max_rate)) {
        fail(ErrorCode::invalid_argument, "simulate: rate is {}, but must be from {} to {}", options.rate,
             min_rate, max_rate);
    }
    check_range_noise(options.range_noise);
}

Pose Drive::pose(std::size_t index) const {
    return Moment(options_, index).scanner_pose();
}

Cloud Drive::frame(std::size_t index) const {
    const Moment moment(options_, index);
    Pose pose = moment.scanner_pose();
    // By whole cells, so that the ground has the same facets in every frame.
    const double cell = World{}.cell_size;
    const double x = cell * std::round(pose.translation[0] / cell);
    const double y = cell * std::round(pose.translation[1] / cell);
    pose.translation[0] -= x;
    pose.translation[1] -= y;
    const RayCaster caster(moment.world_around(x, y));

    const auto pulses = static_cast<std::uint64_t>(static_cast<double>(options_.points) / echoes_per_pulse);
    Scanner scanner = roof_scanner(pulses, pose, moment.time, static_cast<std::uint16_t>(index % 65535 + 1));
    scanner.range_noise *= options_.range_noise;
    const Random random = Random(options_.seed).fork(pulse_stream).fork(index);
    const Pose to_scanner = pose.inverse();
    std::vector<std::vector<Echo>> tasks((scanner.pulses + task_pulses - 1) / task_pulses);
    parallel_for(scanner.pulses, task_pulses, [&](std::size_t from, std::size_t to) {
        std::vector<Echo> echoes;
        echoes.reserve(to - from);
        for (std::size_t i = from; i < to; ++i)
            fire(scanner, scanner.pulse(i), caster, random.fork(i), echoes);
        for (Echo& echo : echoes) echo.point = to_scanner.apply(echo.point);
        tasks[from / task_pulses] = std::move(echoes);
    });
    std::vector<Echo> echoes;
    echoes.reserve(scanner.pulses);
    for (const std::vector<Echo>& task : tasks) echoes.insert(echoes.end(), task.begin(), task.end());
    Cloud cloud = to_cloud(echoes);
    cloud.set(instance_field(echoes));
    return cloud;
}

}  // namespace pointcl::survey
