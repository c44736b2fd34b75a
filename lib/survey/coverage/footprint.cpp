#include "survey/coverage/footprint.hpp"

#include <memory>

namespace pointcl::survey {
namespace {

/// Sums the ground's cuts between two values of y, at most `pitch` apart.
double area_between(const Ground& ground, double low, double high, double pitch) {
    const auto cuts = static_cast<std::int64_t>(std::clamp(std::ceil((high - low) / pitch), 1.0, 0x1p20));
    pitch = (high - low) / static_cast<double>(cuts);
    double length = 0;
    for (std::int64_t i = 0; i < cuts && pitch > 0; ++i) {
        std::vector<Vector2> ranges = ground.cut_at(low + (static_cast<double>(i) + 0.5) * pitch);
        std::ranges::sort(ranges);
        for (double done = -infinity; const auto& [from, to] : ranges) {
            length += std::max(0.0, to - std::max(from, done));
            done = std::max(done, to);
        }
    }
    return length * pitch;
}

/// What lies within its row's reach, its column's reach and the hull.
struct Outline {
    RegionShape hull;
    std::vector<Stripe> rows;
    std::vector<Stripe> columns;

    [[nodiscard]] std::vector<Vector2> cut_at(double y, double Stripe::*from, double Stripe::*to) const {
        const auto row = std::ranges::upper_bound(rows, y, {}, &Stripe::end);
        const std::vector<Vector2> chord = hull.cut_at(y);
        std::vector<Vector2> ranges;
        if (row == rows.end() || y < row->start || chord.empty()) return ranges;
        const double low = std::max((*row).*from, chord[0][0]), high = std::min((*row).*to, chord[0][1]);
        auto column = std::ranges::upper_bound(columns, low, {}, &Stripe::end);
        for (; low < high && column != columns.end() && column->start < high; ++column) {
            if (y < (*column).*from || y > (*column).*to) continue;
            if (ranges.empty() || ranges.back()[1] != column->start)
                ranges.push_back({std::max(low, column->start)});
            ranges.back()[1] = std::min(high, column->end);
        }
        return ranges;
    }
};

std::uint64_t points_in(const std::vector<Stripe>& stripes) {
    std::uint64_t points = 0;
    for (const Stripe& stripe : stripes) points += stripe.points;
    return points;
}

}  // namespace

Ground ground_within(std::vector<RegionShape> shapes, double spacing) {
    Ground ground;
    std::vector<double> levels;
    for (const RegionShape& shape : shapes) {
        grow(ground.box, shape.box());
        levels.insert(levels.end(), {shape.box().min[1], shape.box().max[1]});
    }
    ground.cut_at = [shapes = std::move(shapes)](double y) {
        std::vector<Vector2> ranges;
        for (const RegionShape& shape : shapes)
            std::ranges::copy(shape.cut_at(y), std::back_inserter(ranges));
        return ranges;
    };
    ground.core_at = ground.cut_at;
    std::ranges::sort(levels);
    const double pitch =
        std::max(side(ground.box, 1) / 0x1p20, std::min(spacing, side(ground.box, 1) / 0x1p16));
    for (std::size_t i = 1; i < levels.size(); ++i)
        ground.area += area_between(ground, levels[i - 1], levels[i], pitch);
    return ground;
}

void Footprint::add(std::span<const Vector2> positions) {
    points_ += positions.size();
    hull_.add(positions);
    columns_.add(positions, 0);
    rows_.add(positions, 1);
}

Ground Footprint::ground() const {
    const Ring corners = hull_.corners();
    if (corners.size() < 3) return {};
    const auto outline = std::make_shared<const Outline>(
        Outline{RegionShape({.polygons = {{corners}}}), rows_.stripes(), columns_.stripes()});
    const std::vector<Stripe>&rows = outline->rows, &columns = outline->columns;
    const Box reach{{columns.front().start, rows.front().start}, {columns.back().end, rows.back().end}};
    Ground ground{
        .box = intersection(reach, outline->hull.box()),
        .strays = points_ - std::min(points_in(rows), points_in(columns)),
        .cut_at = [outline](double y) { return outline->cut_at(y, &Stripe::low, &Stripe::high); },
        .core_at = [outline](double y) { return outline->cut_at(y, &Stripe::sure_low, &Stripe::sure_high); }};
    if (is_empty(ground.box)) return {};
    const double cuts_each = std::ceil(512 / static_cast<double>(rows.size()));
    for (const Stripe& row : rows) {
        ground.area +=
            area_between(ground, std::max(row.start, ground.box.min[1]), std::min(row.end, ground.box.max[1]),
                         (row.end - row.start) / (row.points > 0 ? cuts_each : 4 * cuts_each));
    }
    ground.area *= hull_.area_factor(points_);
    return ground;
}

}  // namespace pointcl::survey
