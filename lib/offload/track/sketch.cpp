#include "offload/track/sketch.hpp"

#include <algorithm>

#include "offload/radix_sort.hpp"

namespace pointcl::offload {
namespace {

/// Marks are of the points between these heights: above kerbs, and below the crowns of trees.
constexpr float least_height = 0.3F;
constexpr float most_height = 2.2F;
constexpr float least_upright_span = 0.12F;

using Local = std::array<float, 3>;

/// From a frame's places to its sketch's metres.
class ToSketch {
public:
    ToSketch(const Frame& frame, const Sketch& sketch) : step_(static_cast<float>(frame.grid.step())) {
        const Vector3 corner = frame.grid.position({});
        for (std::size_t axis = 0; axis < 3; ++axis)
            shift_[axis] = static_cast<float>(corner[axis] - sketch.corner[axis]);
    }

    Local operator()(const Place& place) const {
        const auto along = [&](std::size_t axis) {
            return static_cast<float>(place[axis]) * step_ + shift_[axis];
        };
        return {along(0), along(1), along(2)};
    }

private:
    float step_;
    Local shift_{};
};

std::size_t block_of(int cell) {
    const auto number = static_cast<unsigned>(cell);
    return number / sketch_cells / block_cells * sketch_blocks + number % sketch_cells / block_cells;
}

std::vector<float> lowest_points(const Frame& frame, const ToSketch& to_sketch) {
    constexpr std::size_t enough_points = 30'000;
    std::vector<float> lowest(sketch_blocks * sketch_blocks, HUGE_VALF);
    // An odd stride visits every beam of a scanner that lists them in turn.
    for (std::size_t row = 0; row < frame.places.size(); row += frame.places.size() / enough_points | 1) {
        const auto [x, y, z] = to_sketch(frame.places[row]);
        if (const int cell = Canvas::cell_at(x, y); cell >= 0)
            lowest[block_of(cell)] = std::min(lowest[block_of(cell)], z);
    }
    return lowest;
}

/// A block that a car fills has no ground of its own.
std::vector<float> ground_under(std::vector<float> levels) {
    for (const std::size_t stride : {1, sketch_blocks}) {
        const std::vector<float> own = levels;
        for (std::size_t block = stride; block + stride < own.size(); ++block)
            levels[block] = std::min({own[block - stride], own[block], own[block + stride]});
    }
    return levels;
}

template <class Visit>
void for_cells_around(int cell, int reach, const Visit& visit) {
    for (int x = -reach; x <= reach; ++x)
        for (int y = -reach; y <= reach; ++y) visit(cell + x * sketch_cells + y, std::abs(x) + std::abs(y));
}

}  // namespace

Canvas::Canvas()
    : sketch_(std::make_shared<Sketch>()),
      numbers_(sketch_cells * sketch_cells),
      nearness_(sketch_cells * sketch_cells) {}

void Canvas::draw(const Frame& frame) {
    erase();
    const auto sketch = std::make_shared<Sketch>();
    // The cells stay where they are, so that a scene at rest gives the same marks.
    for (std::size_t axis = 0; axis < 3; ++axis)
        sketch->corner[axis] =
            (std::round(frame.middle[axis] / block_size) - (axis < 2 ? sketch_blocks / 2.0 : 0)) * block_size;
    gather(frame, *sketch);
    sketch_ = sketch;

    for (std::size_t i = 0; i < cells_.size(); ++i) {
        Mark& mark = sketch->marks[i];
        if (!mark.is_upright) continue;
        weigh(mark, cells_[i]);
        for_cells_around(cells_[i], 1, [&](int cell, int steps) {
            std::uint8_t& nearness = nearness_[static_cast<std::size_t>(cell)];
            nearness = std::max(
                nearness, std::array<std::uint8_t, 3>{full_nearness, 5, 3}[static_cast<std::size_t>(steps)]);
        });
    }
}

void Canvas::erase() {
    for (const int cell : cells_) numbers_[static_cast<std::size_t>(cell)] = 0;
    cells_.clear();
    std::ranges::fill(nearness_, 0);
}

void Canvas::gather(const Frame& frame, Sketch& sketch) {
    const ToSketch to_sketch(frame, sketch);
    sketch.lowest = lowest_points(frame, to_sketch);
    const std::vector<float> ground = ground_under(sketch.lowest);
    std::vector<Mark> sums;
    std::vector<std::uint64_t> order, spare;
    for (const Place& place : frame.places) {
        const auto [x, y, z] = to_sketch(place);
        const int cell = cell_at(x, y);
        if (cell < 0) continue;
        const float height = z - ground[block_of(cell)];
        if (!(height > least_height && height < most_height)) continue;
        std::uint32_t& number = numbers_[static_cast<std::size_t>(cell)];
        if (number == 0) {
            order.push_back(block_of(cell) << 32 | static_cast<std::uint32_t>(cell));
            sums.push_back({x, y, height, height, 0, 0, 0, 0, static_cast<std::uint32_t>(block_of(cell))});
            number = static_cast<std::uint32_t>(sums.size());
        }
        // The sums are from the first point, which keeps their precision.
        Mark& sum = sums[number - 1];
        sum.xx += x - sum.x;
        sum.yy += y - sum.y;
        sum.low = std::min(sum.low, height);
        sum.high = std::max(sum.high, height);
        ++sum.points;
    }

    static_assert(sketch_blocks * sketch_blocks < 1 << 18);
    radix_sort(order, 32, 32 + 18, spare);
    sketch.marks.reserve(order.size());
    for (const std::uint64_t entry : order) {
        const auto cell = static_cast<std::uint32_t>(entry);
        Mark& mark = sketch.marks.emplace_back(sums[numbers_[cell] - 1]);
        mark.x += std::exchange(mark.xx, 0) / static_cast<float>(mark.points);
        mark.y += std::exchange(mark.yy, 0) / static_cast<float>(mark.points);
        mark.is_upright = mark.high - mark.low >= least_upright_span;
        numbers_[cell] = static_cast<std::uint32_t>(sketch.marks.size());
        cells_.push_back(static_cast<int>(cell));
    }
}

/// The weight is the inverse of the spread of the marks around, scaled so that a lone pole's is 1.
void Canvas::weigh(Mark& mark, int cell) const {
    constexpr float noise = 0.05F * 0.05F;
    float count = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0;
    for_cells_around(cell, 2, [&](int other_cell, int) {
        const Mark* other = mark_in(other_cell);
        if (!other || !other->is_upright) return;
        const float dx = other->x - mark.x, dy = other->y - mark.y;
        count += 1;
        x += dx;
        y += dy;
        xx += dx * dx;
        xy += dx * dy;
        yy += dy * dy;
    });
    xx = (xx - x * x / count) / count + noise;
    xy = (xy - x * y / count) / count;
    yy = (yy - y * y / count) / count + noise;
    const float scale = noise / (xx * yy - xy * xy);
    mark.xx = scale * yy;
    mark.xy = -scale * xy;
    mark.yy = scale * xx;
}

}  // namespace pointcl::offload
