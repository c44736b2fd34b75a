// Cars and walkers ride in the slots of a moving row, and drift back and forth within their own. So each has
// its own speed, and none reaches its neighbour. People cross when the formulas show a gap in every lane.
#include "survey/simulate/drive/traffic.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "survey/simulate/drive/figures.hpp"

namespace pointcl::survey {
namespace {

using std::numbers::pi;

constexpr double car_spacing = 26;
constexpr double car_drift = 9;
static_assert(car_spacing - 2 * car_drift > longest_car + 2);

constexpr double walker_spacing = 9;
constexpr double walker_drift = 3.5;

// The scanner's lane stops once in each cycle, and always loses the same time by it.
constexpr double cycle_seconds = 40;
constexpr double lost_seconds = 9;

enum Stream : std::uint64_t { stop_stream, pace_stream, build_stream, drift_stream, sway_stream, gap_stream };

/// The integral, up to `time`, of a smooth step from 0 to 1 that takes `duration` from time 0.
double eased_time(double time, double duration) {
    const double within = std::clamp(time, 0.0, duration);
    return (within - duration / pi * std::sin(pi * within / duration)) / 2 + std::max(0.0, time - duration);
}

/// A sine of random phase, whose radian takes from `shortest` to twice that.
double wave(Random random, double position, double shortest) {
    const double radian = random.uniform(shortest, 2 * shortest);
    return std::sin(position / radian + random.uniform(0, 2 * pi));
}

}  // namespace

struct Traffic::Lane {
    Row row;
    double across;
    double velocity;   ///< The mean, while it moves.
    double occupancy;  ///< Of its slots.
};

const std::array<Traffic::Lane, 3> Traffic::lanes{{{Row::own_lane, -strip::lane_width, 8.3, 0.4},
                                                   {Row::passing_lane, 0, 10.5, 0.3},
                                                   {Row::oncoming_lane, strip::lane_width, -9, 0.45}}};

Traffic::Traffic(const Road& road, Random random) : road_(road), random_(random) {}

double Traffic::moving_time(double time) const {
    const double cycle = std::floor(time / cycle_seconds);
    Random random =
        random_.fork(stop_stream).fork(static_cast<std::uint64_t>(static_cast<std::int64_t>(cycle)));
    const double ramp = lost_seconds - random.uniform(2, 4);
    const double braking =
        time - cycle * cycle_seconds - random.uniform(5, cycle_seconds - lost_seconds - ramp);
    return time - cycle * lost_seconds - eased_time(braking, ramp) + eased_time(braking - lost_seconds, ramp);
}

double Traffic::progress(const Lane& lane, double time) const {
    const double moving = lane.row == Row::own_lane ? moving_time(time) : time;
    const Random pace = random_.fork(pace_stream).fork(static_cast<std::uint64_t>(lane.row));
    return lane.velocity * moving + 14 * wave(pace.fork(0), moving, 7) +
           2.5 * wave(pace.fork(1), moving, 2.2);
}

std::optional<double> Traffic::car_along(const Lane& lane, std::int64_t slot, double progress) const {
    if (lane.row == Row::own_lane && slot == 0) return progress;
    Random random = road_.random_of({lane.row, slot});
    const double drift = car_drift * wave(random.fork(drift_stream), progress, 40);
    if (!random.chance(lane.occupancy)) return {};
    return progress + car_spacing * static_cast<double>(slot) + drift;
}

Place Traffic::car_place(const Lane& lane, std::int64_t slot, double along) const {
    const Random sway = road_.random_of({lane.row, slot}).fork(sway_stream);
    const auto across = [&](double at) { return lane.across + 0.25 * wave(sway, at, 12); };
    const double steering = std::atan(across(along + 0.5) - across(along - 0.5));
    return road_.place(along, across(along), steering + (lane.velocity < 0 ? pi : 0));
}

double Traffic::own_progress(double time) const {
    return progress(lanes[0], time);
}

Place Traffic::own_place(double time) const {
    return car_place(lanes[0], 0, own_progress(time));
}

/// Whether no car of the lane comes near that spot between those times. Cars never reverse.
bool Traffic::is_clear(const Lane& lane, double along, double from, double until) const {
    constexpr double margin = longest_car / 2 + 2;
    const double first = progress(lane, from);
    const double last = progress(lane, until);
    bool clear = true;
    Reach{along - std::max(first, last), along - std::min(first, last)}.each_slot(
        car_spacing, 0, [&](std::int64_t slot) {
            const std::optional<double> before = car_along(lane, slot, first);
            const std::optional<double> after = car_along(lane, slot, last);
            if (before && after && along > std::min(*before, *after) - margin &&
                along < std::max(*before, *after) + margin)
                clear = false;
        });
    return clear;
}

/// A safe time to leave the kerb, while the scanner is near enough to see it.
std::optional<double> Traffic::crossing_start(double along, double velocity, Random random) const {
    const double arrival = along / lanes[0].velocity * cycle_seconds / (cycle_seconds - lost_seconds);
    const double kerb = -std::copysign(strip::furniture, velocity);
    const double half_passage = 2 / std::abs(velocity);
    for (int attempt = 0; attempt < 24; ++attempt) {
        const double start = arrival + random.uniform(-16, 2);
        const bool is_safe = std::ranges::all_of(lanes, [&](const Lane& lane) {
            const double midway = start + (lane.across - kerb) / velocity;
            return is_clear(lane, along, midway - half_passage, midway + half_passage);
        });
        if (is_safe) return start;
    }
    return {};
}

void Traffic::add_crosser(World& world, std::int64_t bay, double time) const {
    const Slot slot{Row::crossers, bay};
    Random random = road_.random_of(slot);
    const double along = bay_length * static_cast<double>(bay) + random.uniform(-1, 1);
    const double way = random.chance(0.5) ? 1 : -1;
    const double speed = random.uniform(1.2, 1.8);
    const double start = crossing_start(along, way * speed, random.fork(gap_stream)).value_or(time);
    const double walked = std::clamp(speed * (time - start), 0.0, 2 * strip::furniture);
    const double across = way * (walked - strip::furniture);
    const double lift = pavement_height * std::clamp((std::abs(across) - strip::kerb) / 0.4 + 1, 0.0, 1.0);
    add_any_person(world, road_.place(along, across, way * pi / 2), {lift, walked}, slot.instance(),
                   random.fork(build_stream));
}

void Traffic::add_cars(World& world, const Reach& reach, double time) const {
    for (const Lane& lane : lanes) {
        const double shift = progress(lane, time);
        reach.each_slot(car_spacing, shift, [&](std::int64_t number) {
            const std::optional<double> along = car_along(lane, number, shift);
            if (!along || (lane.row == Row::own_lane && number == 0)) return;
            const Slot slot{lane.row, number};
            add_any_car(world, car_place(lane, number, *along), slot.instance(),
                        road_.random_of(slot).fork(build_stream));
        });
    }
}

void Traffic::add_walkers(World& world, const Reach& reach, double time) const {
    constexpr std::array tracks{-strip::walking[1], -strip::walking[0], strip::walking[0], strip::walking[1]};
    for (std::int64_t track = 0; track < std::ssize(tracks); ++track) {
        const double velocity = track % 2 == 0 ? 1.35 : -1.25;
        reach.each_slot(walker_spacing, velocity * time, [&](std::int64_t number) {
            const Slot slot{Row::walkers, std::ssize(tracks) * number + track};
            Random random = road_.random_of(slot);
            if (!random.chance(0.13)) return;
            const double along = velocity * time + walker_spacing * static_cast<double>(number) +
                                 walker_drift * wave(random.fork(drift_stream), time, 9);
            add_any_person(world, road_.place(along, tracks[track], velocity < 0 ? pi : 0),
                           {pavement_height, along}, slot.instance(), random.fork(build_stream));
        });
    }
}

void Traffic::add_to(World& world, const Reach& reach, double time) const {
    add_cars(world, reach, time);
    add_walkers(world, reach, time);
    reach.each_slot(bay_length, 0, [&](std::int64_t bay) {
        if (road_.is_crossing(bay)) add_crosser(world, bay, time);
    });
}

}  // namespace pointcl::survey
