#include "survey/tiling/cells.hpp"

namespace pointcl::survey {
namespace {

struct Mass {
    Vector3 centre;
    std::uint64_t points;
};

void plan(const Box& cell, std::span<Mass> masses, std::size_t most, std::vector<Box>& cells) {
    std::uint64_t total = 0;
    for (const Mass& mass : masses) total += mass.points;
    const std::uint64_t parts = (total + most - 1) / most;
    const Box box = box_around(masses, &Mass::centre);
    if (parts <= 1 || box.min == box.max) return cells.push_back(cell);

    const std::size_t axis = longest_axis(box);
    const auto position = [axis](const Mass& mass) { return mass.centre[axis]; };
    std::ranges::sort(masses, {}, position);
    std::size_t last = 0;
    for (std::uint64_t sum = masses[0].points; sum < total / parts * (parts / 2);)
        sum += masses[++last].points;
    const double at = std::min(position(masses[last]), std::nextafter(box.max[axis], -infinity));
    const auto lower =
        static_cast<std::size_t>(std::ranges::upper_bound(masses, at, {}, position) - masses.begin());
    const std::array<Box, 2> halves = cut(cell, axis, at);
    plan(halves[0], masses.first(lower), most, cells);
    plan(halves[1], masses.subspan(lower), most, cells);
}

std::vector<Box> isolate(Box cell, const Vector3& point) {
    std::vector<Box> cells;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::array<Box, 2> below = cut(cell, axis, std::nextafter(point[axis], -infinity));
        const std::array<Box, 2> above = cut(below[1], axis, point[axis]);
        cells.insert(cells.end(), {below[0], above[1]});
        cell = above[0];
    }
    cells.push_back(cell);
    return cells;
}

}  // namespace

std::vector<Box> plan_cells(std::span<const std::shared_ptr<const Store>> stores, std::size_t points) {
    std::vector<Mass> masses;
    for (const auto& store : stores) {
        for (const Store::Fragment& fragment : store->fragments()) {
            Mass& mass = masses.emplace_back(Mass{fragment.box.min, fragment.count});
            for (std::size_t axis = 0; axis < 3; ++axis) mass.centre[axis] += side(fragment.box, axis) / 2;
        }
    }
    std::vector<Box> cells;
    plan(all_space, masses, points, cells);
    return cells;
}

std::vector<Box> divide_cell(const Box& cell, std::span<Record> records, bool at_median) {
    const Box box = box_around(records, &Record::xyz);
    if (box.min == box.max) return isolate(cell, box.min);
    const std::size_t axis = at_median ? halve(records, &Record::xyz) : longest_axis(box);
    const double at = at_median ? records[records.size() / 2].xyz[axis] : box.min[axis] + side(box, axis) / 2;
    const std::array<Box, 2> halves = cut(cell, axis, std::min(at, std::nextafter(box.max[axis], -infinity)));
    return {halves.begin(), halves.end()};
}

}  // namespace pointcl::survey
