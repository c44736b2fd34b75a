#include "spatial/curve_order.hpp"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>

#include "primitives/sort.hpp"

namespace pointcl {
namespace {

/// As in curve_order.cl.
struct Stretch {
    std::uint32_t position;
    std::uint32_t item;
    std::array<float, 3> corner;
    float cells_per_unit;
};

/// The stretches that one sort orders together.
struct Round {
    std::vector<Stretch> stretches;
    std::size_t items = 0;
    int bits = 0;  ///< For each axis.
    Curve curve = Curve::hilbert;
    std::uint32_t first_row = 0;  ///< Of the first round, whose items are rows.
};

/// Scans are surfaces, so n points need about sqrt(n) cells an axis; some more bits allow for uneven ones.
int grid_bits(const std::vector<Range>& ranges) {
    const std::uint32_t largest = std::ranges::max(ranges, {}, &Range::count).count;
    const int room = (64 - static_cast<int>(std::bit_width(ranges.size()))) / 3;
    return std::min({static_cast<int>(std::bit_width(largest)) / 2 + 4, room, 20});
}

/// A Morton grid's side is a power of two, as in plant.cl, so that shifted and plain cells are of one size.
double grid_side(const Bounds& bounds, Curve curve) {
    if (curve == Curve::hilbert || bounds.side() == 0) return bounds.side();
    return std::ldexp(2, std::ilogb(bounds.side() / (1 - grid_shift(curve))));
}

Round plan_round(const std::vector<Range>& ranges, const std::vector<Bounds>& bounds, Curve curve,
                 bool is_first) {
    Round round{.bits = grid_bits(ranges), .curve = curve, .first_row = ranges.front().first};
    for (std::size_t i = 0; i < ranges.size(); ++i) {
        // No grid can part points that coincide, or whose gaps square to zero.
        if (!is_first && bounds[i].side() < 1e-30) continue;
        const double side = grid_side(bounds[i], curve);
        const double cells_per_unit = std::min<double>(std::ldexp(1 / side, round.bits), FLT_MAX);
        std::array<float, 3> corner = bounds[i].low;
        for (float& coordinate : corner) coordinate -= grid_shift(curve) * static_cast<float>(side);
        round.stretches.push_back({is_first ? 0 : ranges[i].first, static_cast<std::uint32_t>(round.items),
                                   corner, static_cast<float>(cells_per_unit)});
        round.items += ranges[i].count;
    }
    return round;
}

/// Sorts a round's points into `order`, which the first round creates. Returns their keys.
Buffer sort_round(Runtime& runtime, const Buffer& points, const Round& round, bool has_invalid,
                  Buffer& order) {
    const bool is_first = order.bytes() == 0;
    const std::size_t stretch_count = round.stretches.size();
    const Buffer stretches = runtime.upload(round.stretches);
    Pairs pairs{.keys = runtime.allocate(round.items * sizeof(std::uint64_t)),
                .values = runtime.allocate(round.items * sizeof(std::uint32_t)),
                .count = round.items,
                .key_bits = 3 * round.bits + std::bit_width(stretch_count - (has_invalid ? 0 : 1))};
    runtime.launch(runtime.kernel(index_program(), "curve_keys"),
                   divide_up(round.items, runtime.tuning().lanes),
                   {points, order, !is_first, round.first_row, stretches, stretch_count, round.items,
                    round.bits, round.curve == Curve::hilbert, pairs.keys, pairs.values});
    sort_pairs(runtime, pairs);
    if (is_first) {
        order = pairs.values;
    } else {
        runtime.launch(runtime.kernel(index_program(), "place_rows"), round.items,
                       {pairs.values, round.items, stretches, stretch_count, order});
    }
    return pairs.keys;
}

/// The ranges of the order whose points, among the first `items` of the round, share a crowded cell.
std::vector<Range> crowded_cells(Runtime& runtime, const Round& round, const Buffer& keys,
                                 std::size_t items) {
    if (items <= cell_points) return {};
    const Buffer found = runtime.upload(std::vector<std::uint32_t>{0});
    const Buffer list = runtime.allocate(items / cell_points * sizeof(Range));
    runtime.launch(runtime.kernel(index_program(), "find_crowded_cells"), divide_up(items, cell_points / 2),
                   {keys, items, cell_points, found, list});
    auto cells = runtime.download<Range>(list, runtime.download<std::uint32_t>(found, 1).front());
    std::ranges::sort(cells, {}, &Range::first);
    for (Range& cell : cells) {
        const Stretch& stretch =
            *std::prev(std::ranges::upper_bound(round.stretches, cell.first, {}, &Stretch::item));
        cell.first += stretch.position - stretch.item;
    }
    return cells;
}

}  // namespace

CurveOrder curve_order(Runtime& runtime, const Buffer& points, Range rows, Curve curve) {
    CurveOrder order;
    std::vector<Range> ranges;
    if (rows.count > 0) ranges.push_back(rows);
    for (bool is_first = true; !ranges.empty(); is_first = false) {
        runtime.report(0);
        const std::vector<Bounds> bounds = find_bounds(runtime, points, order.rows, ranges);
        if (is_first) order.valid = bounds.front().valid;
        const Round round = plan_round(ranges, bounds, curve, is_first);
        if (round.items == 0) break;
        const std::size_t valid = is_first ? order.valid : round.items;
        const Buffer keys = sort_round(runtime, points, round, valid < round.items, order.rows);
        ranges = crowded_cells(runtime, round, keys, valid);
    }
    return order;
}

}  // namespace pointcl
