// How a scan gets exactly N points without being cast twice: the scanner's resolution is set for a few per
// cent too many, and the surplus pulses drop out at random. A pilot sample of the pulses foretells how many
// echoes are still to come, so each block of pulses knows its share of the points that are still owed.
#include <pointcl/simulate.hpp>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <utility>
#include <vector>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "survey/simulate/echoes.hpp"
#include "survey/simulate/scenes.hpp"

namespace pointcl::survey {
namespace {

constexpr std::uint64_t max_size = 10'000'000'000;
constexpr std::uint64_t min_pulses = 2048;
constexpr std::uint64_t block_pulses = 1 << 17;
constexpr std::size_t task_pulses = 2048;
constexpr std::uint64_t pilot_pulses = 1 << 15;
constexpr std::uint64_t max_pilot_stride = 32;
constexpr std::uint64_t points_per_revolution = 120'000;

enum Stream : std::uint64_t { world_stream, pulse_stream, pilot_stream, dropout_stream };

SimulateOptions checked(const SimulateOptions& options) {
    if (options.points > max_size) {
        fail(ErrorCode::invalid_argument, "simulate: {} points is more than the limit of {}", options.points,
             max_size);
    }
    check_range_noise(options.range_noise);
    return options;
}

World world_of(const SimulateOptions& options) {
    const Random random = Random(options.seed).fork(world_stream);
    if (options.scene == SimulatedScene::terrestrial) return yard_world(random);
    if (options.scene == SimulatedScene::airborne) return village_world(random);
    if (options.scene == SimulatedScene::street) return street_world(random);
    fail(ErrorCode::invalid_argument, "simulate: there is no scene {}", static_cast<int>(options.scene));
}

Scanner scanner_of(const SimulateOptions& options, std::uint64_t pulses) {
    pulses = std::max(pulses, min_pulses);
    const std::uint64_t revolutions = std::max<std::uint64_t>(1, options.points / points_per_revolution);
    Scanner scanner = options.scene == SimulatedScene::terrestrial ? tripod_scanner(pulses)
                      : options.scene == SimulatedScene::airborne  ? airborne_scanner(pulses)
                                                                   : spinning_scanner(pulses, revolutions);
    scanner.range_noise *= options.range_noise;
    return scanner;
}

/// Appends exactly `quota` of the `total` echoes, by whole pulses chosen at random.
void keep(const std::vector<std::vector<Echo>>& tasks, std::uint64_t total, std::uint64_t quota,
          Random random, std::vector<Echo>& kept) {
    for (const std::vector<Echo>& echoes : tasks) {
        for (std::size_t first = 0; first < echoes.size() && quota > 0; first += echoes[first].count) {
            const std::uint64_t count = echoes[first].count;
            if (total - count < quota ||
                random.chance(static_cast<double>(quota) / static_cast<double>(total))) {
                const std::uint64_t taken = std::min(count, quota);
                for (std::size_t i = first; i < first + taken; ++i) {
                    kept.emplace_back(echoes[i]).count = static_cast<std::uint8_t>(taken);
                }
                quota -= taken;
            }
            total -= count;
        }
    }
}

}  // namespace

struct Simulator::Impl {
    SimulateOptions options;
    Random random;
    RayCaster caster;
    Scanner scanner;
    std::uint64_t pilot_stride = 1;
    std::uint64_t pilot_echoes_ahead = 0;
    std::uint64_t next_pulse = 0;
    std::uint64_t owed;
    std::vector<std::vector<Echo>> tasks;
    std::vector<Echo> ready;
    std::size_t handed_out = 0;  // of `ready`

    explicit Impl(const SimulateOptions& chosen)
        : options(checked(chosen)),
          random(options.seed),
          caster(world_of(options)),
          scanner(scanner_of(options, options.points)),
          owed(options.points) {
        const std::uint64_t stride = std::max<std::uint64_t>(1, scanner.pulses / pilot_pulses);
        const double echoes_per_pulse =
            static_cast<double>(stride * pilot_echoes(stride, 0, scanner.pulses)) /
            static_cast<double>(scanner.pulses);
        const auto points = static_cast<double>(options.points);
        const double with_surplus = 1.025 * points + 2 * std::sqrt(points);
        scanner = scanner_of(options, static_cast<std::uint64_t>(with_surplus / echoes_per_pulse));
        pilot_stride = std::clamp<std::uint64_t>(scanner.pulses / pilot_pulses, 1, max_pilot_stride);
        pilot_echoes_ahead = pilot_echoes(pilot_stride, 0, scanner.pulses);
    }

    /// Should the pilot have promised too much, the scanner starts over for the last few points.
    void fire_pulse(std::uint64_t index, std::vector<Echo>& echoes) const {
        const std::uint64_t scans_done = index / scanner.pulses;
        Pulse pulse = scanner.pulse(index % scanner.pulses);
        pulse.time += scanner.duration * static_cast<double>(scans_done);
        fire(scanner, pulse, caster, random.fork(pulse_stream).fork(index), echoes);
    }

    /// The echoes of one pulse out of every `stride` that start in [begin, end). The choice is random, since
    /// a regular one would fall in step with the beams.
    [[nodiscard]] std::uint64_t pilot_echoes(std::uint64_t stride, std::uint64_t begin,
                                             std::uint64_t end) const {
        const std::uint64_t first_group = (begin + stride - 1) / stride;
        std::atomic<std::uint64_t> total = 0;
        parallel_for(
            (end + stride - 1) / stride - first_group, task_pulses, [&](std::size_t from, std::size_t to) {
                std::vector<Echo> echoes;
                for (std::uint64_t group = first_group + from; group < first_group + to; ++group) {
                    const double offset =
                        random.fork(pilot_stream).fork(group).uniform(0, static_cast<double>(stride));
                    fire_pulse(group * stride + static_cast<std::uint64_t>(offset), echoes);
                }
                total += echoes.size();
            });
        return total;
    }

    /// Adds the next block's share of points to `ready`.
    void scan_block() {
        // Equal blocks, so that the last is never too small to make up for the pilot's error.
        const std::uint64_t left = scanner.pulses - next_pulse % scanner.pulses;
        const std::uint64_t pulses = left / ((left + block_pulses - 1) / block_pulses);
        tasks.resize((pulses + task_pulses - 1) / task_pulses);
        std::atomic<std::uint64_t> total = 0;
        parallel_for(pulses, task_pulses, [&](std::size_t from, std::size_t to) {
            // Filled outside `tasks`, whose neighbouring entries share cache lines.
            std::vector<Echo> echoes = std::move(tasks[from / task_pulses]);
            echoes.clear();
            for (std::size_t i = from; i < to; ++i) fire_pulse(next_pulse + i, echoes);
            total += echoes.size();
            tasks[from / task_pulses] = std::move(echoes);
        });
        if (next_pulse < scanner.pulses) {
            pilot_echoes_ahead -= pilot_echoes(pilot_stride, next_pulse, next_pulse + pulses);
        }
        const std::uint64_t to_come = std::max<std::uint64_t>(1, total + pilot_stride * pilot_echoes_ahead);
        const std::uint64_t quota = std::min<std::uint64_t>(total, owed * total / to_come);
        keep(tasks, total, quota, random.fork(dropout_stream).fork(next_pulse), ready);
        owed -= quota;
        next_pulse += pulses;
    }
};

Simulator::Simulator(const SimulateOptions& options) : impl_(std::make_unique<Impl>(options)) {}
Simulator::Simulator(Simulator&&) noexcept = default;
Simulator& Simulator::operator=(Simulator&&) noexcept = default;
Simulator::~Simulator() = default;

std::uint64_t Simulator::size() const {
    return impl_->options.points;
}

Box Simulator::bounds() const {
    Box box = impl_->caster.bounds();
    const double margin = Random::normal_limit * impl_->scanner.range_noise + 0.001;
    for (double& low : box.min) low -= margin;
    for (double& high : box.max) high += margin;
    return box;
}

Cloud Simulator::read(std::size_t max_points) {
    if (max_points == 0) fail(ErrorCode::invalid_argument, "simulate: a batch must have room for a point");
    std::vector<Echo>& ready = impl_->ready;
    std::size_t& handed_out = impl_->handed_out;
    if (ready.size() - handed_out < max_points) {
        ready.erase(ready.begin(), ready.begin() + static_cast<std::ptrdiff_t>(std::exchange(handed_out, 0)));
        const std::uint64_t most_in_block = block_pulses * impl_->scanner.max_returns;
        const std::uint64_t unread = ready.size() + impl_->owed;
        ready.reserve(std::min(unread, std::min<std::uint64_t>(max_points, unread) + most_in_block));
        while (ready.size() < max_points && impl_->owed > 0) impl_->scan_block();
    }
    const std::size_t count = std::min(max_points, ready.size() - handed_out);
    Cloud batch = to_cloud(std::span(ready).subspan(handed_out, count));
    handed_out += count;
    return batch;
}

Cloud simulate(const SimulateOptions& options) {
    return Simulator(options).read(std::max<std::uint64_t>(options.points, 1));
}

}  // namespace pointcl::survey
