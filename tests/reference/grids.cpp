#include "reference/grids.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <random>

namespace reference::grids {
namespace {

std::vector<Site> taps_of(const Filter& filter, const Grid& grid) {
    std::vector<Site> taps{{}};
    for (std::size_t axis = 0; axis < grid.dimensions; ++axis) {
        std::vector<Site> longer;
        for (Site tap : taps) {
            for (; tap[axis + 1] < filter.size[axis]; ++tap[axis + 1]) longer.push_back(tap);
        }
        taps = longer;
    }
    std::erase_if(taps, [&](const Site& tap) {
        return !Grid{grid.dimensions, grid.is_tetrahedral, filter.size}.holds(tap);
    });
    return taps;
}

Site read_by(Site site, const Site& tap, const Filter& filter) {
    for (std::size_t axis = 0; axis < filter.size.size(); ++axis) {
        std::int64_t& c = site[axis + 1];
        c = filter.starts.empty() ? c * filter.stride[axis] - filter.padding[axis]
                                  : filter.starts[axis].at(c);
        c += tap[axis + 1] * filter.dilation[axis];
    }
    return site;
}

/// The only output that could read a site under that tap.
Site reader_of(Site site, const Site& tap, const Filter& filter) {
    for (std::size_t axis = 0; axis < filter.size.size(); ++axis) {
        std::int64_t& c = site[axis + 1];
        c -= tap[axis + 1] * filter.dilation[axis];
        if (filter.starts.empty()) {
            c = (c + filter.padding[axis]) / filter.stride[axis];
        } else {
            c = std::ranges::find(filter.starts[axis], c) - filter.starts[axis].begin();
        }
    }
    return site;
}

std::vector<Site> outputs_of(const std::vector<Site>& inputs, const std::vector<Site>& taps,
                             const Filter& filter, const Grid& grid) {
    if (filter.outputs == Filter::Outputs::same) return inputs;
    std::set<Site> outputs;
    for (Site site : inputs) {
        if (filter.outputs == Filter::Outputs::floored) {
            for (std::size_t axis = 0; axis < grid.dimensions; ++axis)
                site[axis + 1] =
                    std::llround(std::floor(static_cast<double>(site[axis + 1]) / filter.stride[axis]));
            outputs.insert(site);
            continue;
        }
        for (const Site& tap : taps) {
            const Site output = reader_of(site, tap, filter);
            if (grid.holds(output) && read_by(output, tap, filter) == site) outputs.insert(output);
        }
    }
    return {outputs.begin(), outputs.end()};
}

/// What is left of a polygon where sign * (its coordinate - bound) is not negative.
Cloud cut(const Cloud& polygon, std::size_t axis, double bound, double sign) {
    Cloud left;
    Point before = polygon.empty() ? Point{} : polygon.back();
    for (const Point& point : polygon) {
        const bool is_in = sign * (point[axis] - bound) >= 0;
        if (is_in != (sign * (before[axis] - bound) >= 0)) {
            const double share = (bound - before[axis]) / (point[axis] - before[axis]);
            Point& crossing = left.emplace_back();
            for (std::size_t a = 0; a < 3; ++a) crossing[a] = std::lerp(before[a], point[a], share);
        }
        if (is_in) left.push_back(point);
        before = point;
    }
    return left;
}

/// Slices the polygon along one axis after the other.
void add_slices(std::set<Site>& sites, const Grid& grid, const Cloud& polygon, Site site, std::size_t axis,
                double margin) {
    if (polygon.empty()) return;
    if (axis >= std::min<std::size_t>(grid.dimensions, 3)) {
        if (grid.holds(site)) sites.insert(site);
        return;
    }
    const auto [least, most] =
        std::ranges::minmax(polygon, {}, [axis](const Point& point) { return point[axis]; });
    double first = std::floor(least[axis]) - 1, last = std::floor(most[axis]) + 1;
    if (!grid.size.empty()) first = std::max(first, 0.0), last = std::min<double>(last, grid.size[axis]);
    for (std::int64_t c = std::llround(first); c <= std::llround(last); ++c) {
        site[axis + 1] = c;
        const auto face = static_cast<double>(c);
        add_slices(sites, grid, cut(cut(polygon, axis, face - margin, 1), axis, face + 1 + margin, -1), site,
                   axis + 1, margin);
    }
}

}  // namespace

bool Grid::holds(const Site& site) const {
    for (std::size_t axis = 0; axis < size.size(); ++axis) {
        if (site[axis + 1] < 0 || site[axis + 1] >= size[axis]) return false;
    }
    return size.empty() || !is_tetrahedral || std::reduce(site.begin() + 1, site.end()) < size[0];
}

std::vector<Site> to_sites(std::span<const std::int32_t> coordinates, std::size_t dimensions,
                           std::span<const std::int64_t> offsets) {
    std::vector<Site> sites(coordinates.size() / dimensions);
    for (std::size_t row = 0; row < sites.size(); ++row) {
        sites[row][0] =
            std::ranges::upper_bound(offsets, static_cast<std::int64_t>(row)) - offsets.begin() - 1;
        std::ranges::copy(coordinates.subspan(row * dimensions, dimensions), sites[row].begin() + 1);
    }
    return sites;
}

std::vector<Site> random_sites(const Grid& grid, const std::vector<std::size_t>& counts, int low, int high,
                               unsigned seed) {
    std::mt19937 random(seed);
    std::uniform_int_distribution coordinate(low, high);
    std::vector<Site> sites;
    std::set<Site> taken;
    for (std::size_t cloud = 0; cloud < counts.size(); ++cloud) {
        for (std::size_t found = 0, tries = 0; found < counts[cloud] && tries < 50 * counts[cloud]; ++tries) {
            Site site{static_cast<std::int64_t>(cloud)};
            for (std::size_t axis = 0; axis < grid.dimensions; ++axis) site[axis + 1] = coordinate(random);
            if (!grid.holds(site) || !taken.insert(site).second) continue;
            sites.push_back(site);
            ++found;
        }
    }
    return sites;
}

Rules rules(const std::vector<Site>& inputs, const Filter& filter, const Grid& output_grid) {
    std::map<Site, std::int32_t> row_of;
    for (const Site& site : inputs) row_of.emplace(site, static_cast<std::int32_t>(row_of.size()));
    const std::vector<Site> taps = taps_of(filter, output_grid);
    Rules book{outputs_of(inputs, taps, filter, output_grid), taps.size()};
    book.inverse_rows.assign(inputs.size() * taps.size(), -1);
    for (std::size_t output = 0; output < book.outputs.size(); ++output) {
        for (std::size_t tap = 0; tap < taps.size(); ++tap) {
            const auto found = row_of.find(read_by(book.outputs[output], taps[tap], filter));
            book.rows.push_back(found == row_of.end() ? -1 : found->second);
            if (found == row_of.end()) continue;
            book.inverse_rows[found->second * taps.size() + tap] = static_cast<std::int32_t>(output);
            ++book.pairs;
        }
    }
    return book;
}

Point position(const Placement& placement, const Point& point) {
    Point p{};
    for (std::size_t axis = 0; axis < placement.grid.dimensions; ++axis)
        p[axis] = (point[axis] - placement.origin[axis]) / placement.voxel_size;
    if (placement.grid.is_tetrahedral) {
        p[2] /= std::sqrt(2.0 / 3);
        p[1] = (p[1] - p[2] * std::sqrt(1.0 / 12)) / std::sqrt(0.75);
        p[0] -= (p[1] + p[2]) / 2;
    }
    if (placement.grid.dimensions == 2) p[2] = 0.5;
    return p;
}

std::optional<Site> site_at(const Placement& placement, const Point& point, std::int64_t cloud, double snap) {
    if (!is_valid(point)) return {};
    const Point p = position(placement, point);
    Site site{cloud};
    for (std::size_t axis = 0; axis < placement.grid.dimensions; ++axis)
        site[axis + 1] = std::llround(std::floor(p[axis] + snap));
    return placement.grid.holds(site) ? std::optional(site) : std::nullopt;
}

void add_touched(std::set<Site>& sites, const Placement& placement, const Cloud& corners, std::int64_t cloud,
                 double margin) {
    Cloud polygon;
    for (const Point& corner : corners) polygon.push_back(position(placement, corner));
    add_slices(sites, placement.grid, polygon, {cloud}, 0, margin);
}

}  // namespace reference::grids
