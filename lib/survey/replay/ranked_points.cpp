#include "survey/replay/ranked_points.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "survey/replay/surroundings.hpp"

namespace pointcl::survey {
namespace {

using Point = RankedPoints::Point;

constexpr double steps_per_metre = 100;
/// Steps count from a corner of the reach. They are then positive, and a cast rounds them.
constexpr double steps_to_origin = Surroundings::reach * steps_per_metre;
constexpr double largest_coordinate = 1e9;
/// The grids' cells have sides of 2^3 to 2^10 steps, and a quarter of that near boxes.
constexpr int finest_grid = 3, grids = 8, finer_near_boxes = 2;
constexpr int axis_bits = 21;

bool is_within(const Vector3& place, double reach) {
    return std::abs(place[0]) < reach && std::abs(place[1]) < reach && std::abs(place[2]) < reach;
}

/// Near the median, so that strays decide nothing, and round, so that the grids stand still between frames.
Vector3 origin_of(const PointView& points) {
    constexpr double round_metres = 1024;
    std::vector<Vector3> sample;
    for (std::size_t row = 0; row < points.size(); ++row) {
        if (!is_within(points[row], largest_coordinate)) continue;
        // Missing returns are often stored as zeros, and can be the majority.
        if (points[row] != Vector3{}) sample.push_back(points[row]), row += points.size() / 64;
    }
    Vector3 origin{};
    for (std::size_t axis = 0; axis < 3 && !sample.empty(); ++axis) {
        const auto middle = sample.begin() + std::ssize(sample) / 2;
        std::ranges::nth_element(sample, middle, {}, [axis](const Vector3& point) { return point[axis]; });
        origin[axis] = std::round((*middle)[axis] / round_metres) * round_metres;
    }
    return origin;
}

/// The three coordinates in one word, so that a mask gives the cell in any grid.
std::uint64_t key_of(const Point& point, bool is_near_box) {
    std::uint64_t key = is_near_box;
    for (const std::uint64_t steps : point.steps)
        key = key << axis_bits | (steps << (is_near_box ? finer_near_boxes : 0)) % (1 << axis_bits);
    return key;
}

/// A cell is one bit of a hash table. The few cells that collide only lower a point's rank.
void rank(RankedPoints::Scratch& scratch, std::size_t wanted) {
    auto& [points, keys, rows, taken, first_grid] = scratch;
    rows.resize(points.size());
    std::iota(rows.begin(), rows.end(), 0);
    std::size_t left = points.size();
    for (int grid = std::exchange(first_grid, 0); grid < grids; ++grid) {
        const std::uint64_t inside = (1 << (finest_grid + grid)) - 1;
        const std::uint64_t mask = ~(inside | inside << axis_bits | inside << 2 * axis_bits);
        const auto table_bits = static_cast<int>(std::bit_width(8 * left + 4096));
        taken.assign((std::size_t{1} << table_bits) / 64, 0);
        std::size_t firsts = 0;
        for (std::size_t i = 0; i < left; ++i) {
            const std::uint64_t key = keys[i], cell = key & mask;
            const std::uint64_t bit = (cell ^ cell >> 29) * 0x9e3779b97f4a7c15 >> (64 - table_bits);
            // Without a branch, which would be unpredictable.
            keys[firsts] = key, rows[firsts] = rows[i];
            firsts += ~taken[bit / 64] >> bit % 64 & 1;
            taken[bit / 64] |= std::uint64_t{1} << bit % 64;
        }
        left = firsts;
        if (left > wanted) first_grid = grid;
        for (std::size_t i = 0; i < left; ++i) points[rows[i]].rank = grid + 1;
    }
}

std::vector<Point> best_of(const std::vector<Point>& points, std::size_t count) {
    if (points.size() <= count) return points;
    std::array<std::size_t, grids + 1> of_rank{};
    for (const Point& point : points) ++of_rank[point.rank];
    std::size_t split_rank = grids, room = count;
    while (of_rank[split_rank] <= room) room -= of_rank[split_rank--];

    std::vector<Point> best(count + 1);
    std::size_t kept = 0, credit = 0;
    for (const Point& point : points) {
        // The rank that only partly fits gives points at even intervals.
        credit += point.rank == split_rank ? room : 0;
        const bool is_due = credit >= of_rank[split_rank];
        credit -= is_due ? of_rank[split_rank] : 0;
        best[kept] = point;
        kept += is_due || point.rank > split_rank;
    }
    best.pop_back();
    return best;
}

}  // namespace

RankedPoints::RankedPoints(const PointView& points, const std::vector<Detection>& boxes, std::size_t count,
                           Scratch& scratch)
    : origin_(origin_of(points)) {
    const Surroundings surroundings(boxes, origin_);
    scratch.points.resize(points.size());
    scratch.keys.resize(points.size());
    const auto steps = [](double metres) {
        return static_cast<std::int32_t>(metres * steps_per_metre + (steps_to_origin + 0.5));
    };
    std::size_t valid = 0;
    for (std::size_t row = 0; row < points.size(); ++row) {
        const auto [x, y, z] = points[row];
        const Vector3 place{x - origin_[0], y - origin_[1], z - origin_[2]};
        if (!is_within(place, Surroundings::reach)) continue;
        const Point point{{steps(place[0]), steps(place[1]), steps(place[2])}, 0};
        scratch.keys[valid] = key_of(point, surroundings.hold(place));
        scratch.points[valid++] = point;
    }
    scratch.points.resize(valid);
    size_before_thinning_ = valid;
    rank(scratch, count);
    points_ = best_of(scratch.points, count);
}

void RankedPoints::thin_to(std::size_t count) {
    points_ = best_of(points_, count);
}

void RankedPoints::append_to(std::vector<double>& xyz) const {
    for (const Point& point : points_) {
        for (std::size_t axis = 0; axis < 3; ++axis)
            xyz.push_back((origin_[axis] * steps_per_metre + point.steps[axis] - steps_to_origin) /
                          steps_per_metre);
    }
}

}  // namespace pointcl::survey
