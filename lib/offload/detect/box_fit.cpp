#include "offload/detect/box_fit.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

namespace pointcl::offload {
namespace {

using std::numbers::pi;

/// A smaller footprint, such as a person's, has no direction that lasts from frame to frame.
constexpr float least_turned_length = 1.2F;
constexpr std::size_t most_samples = 128;

struct Span {
    float low = HUGE_VALF;
    float high = -HUGE_VALF;

    void add(float value) {
        low = std::min(low, value);
        high = std::max(high, value);
    }
    [[nodiscard]] float length() const { return high - low; }
    [[nodiscard]] float middle() const { return (low + high) / 2; }
    [[nodiscard]] float to_edge(float value) const { return std::min(value - low, high - value); }
};

struct Turn {
    explicit Turn(double yaw)
        : cos(static_cast<float>(std::cos(yaw))), sin(static_cast<float>(std::sin(yaw))) {}
    [[nodiscard]] float along(float x, float y) const { return x * cos + y * sin; }
    [[nodiscard]] float across(float x, float y) const { return y * cos - x * sin; }

    float cos;
    float sin;
};

using Outline = std::vector<std::array<float, 2>>;

/// How well the points hug the sides of their rectangle: the closeness of Zhang et al. (2017). The least area
/// would not do, since it takes the diagonal of a car that is seen from a corner.
float closeness(const Outline& outline, double yaw) {
    constexpr float slack = 0.1F;
    const Turn turn(yaw);
    Span along, across;
    for (const auto [x, y] : outline) {
        along.add(turn.along(x, y));
        across.add(turn.across(x, y));
    }
    float sum = 0;
    for (const auto [x, y] : outline)
        sum += 1 / (slack + std::min(along.to_edge(turn.along(x, y)), across.to_edge(turn.across(x, y))));
    return sum;
}

double best_yaw(const Outline& outline) {
    Span x, y;
    for (const auto& point : outline) {
        x.add(point[0]);
        y.add(point[1]);
    }
    if (std::max(x.length(), y.length()) < least_turned_length) return 0;
    double best = 0;
    float best_closeness = 0;
    for (const auto& [step, steps] : {std::pair{pi / 36, 9}, {pi / 180, 3}}) {
        const double around = best;
        for (int i = -steps; i <= steps; ++i) {
            const float found = closeness(outline, around + i * step);
            if (found > best_closeness) std::tie(best, best_closeness) = std::pair{around + i * step, found};
        }
    }
    return best;
}

}  // namespace

Detection fit_box(const Grid& grid, const Slab& slab, std::span<const std::uint32_t> voxels) {
    const Place anchor = slab.places_in(voxels.front()).front();
    const auto offset = [&, step = static_cast<float>(grid.step())](const Place& place, std::size_t axis) {
        return static_cast<float>(place[axis] - anchor[axis]) * step;
    };
    Outline outline;
    const std::size_t samples = std::min(voxels.size(), most_samples);
    for (std::size_t i = 0; i < samples; ++i) {
        const std::span<const Place> places = slab.places_in(voxels[i * voxels.size() / samples]);
        std::array<float, 2>& mean = outline.emplace_back();
        for (const Place& place : places)
            for (std::size_t axis = 0; axis < 2; ++axis) mean[axis] += offset(place, axis);
        for (float& sum : mean) sum /= static_cast<float>(places.size());
    }

    Detection box{.yaw = best_yaw(outline)};
    const Turn turn(box.yaw);
    std::array<Span, 3> spans;
    for (const std::uint32_t voxel : voxels) {
        for (const Place& place : slab.places_in(voxel)) {
            spans[0].add(turn.along(offset(place, 0), offset(place, 1)));
            spans[1].add(turn.across(offset(place, 0), offset(place, 1)));
            spans[2].add(offset(place, 2));
        }
    }
    const std::complex<double> middle =
        std::polar(1.0, box.yaw) * std::complex<double>(spans[0].middle(), spans[1].middle());
    const Vector3 start = grid.position({1.0 * anchor[0], 1.0 * anchor[1], 1.0 * anchor[2]});
    box.centre = {start[0] + middle.real(), start[1] + middle.imag(), start[2] + spans[2].middle()};
    for (std::size_t axis = 0; axis < 3; ++axis)
        box.size[axis] = std::max<double>(spans[axis].length(), grid.voxel_size);
    if (box.size[1] > box.size[0]) {
        std::swap(box.size[0], box.size[1]);
        box.yaw += box.yaw > 0 ? -pi / 2 : pi / 2;
    }
    return box;
}

}  // namespace pointcl::offload
