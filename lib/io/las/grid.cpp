#include "io/las/grid.hpp"

#include <algorithm>

#include "core/fail.hpp"

namespace pointcl::io::las {
namespace {

// A scale is 10^-decimals.
constexpr int fewest_decimals = 2;
constexpr int most_decimals = 9;
constexpr int decimals_without_warning = 3;
constexpr double greatest_reach = 1e300;  // beyond it, a grid's far end overflows a double

/// How far from the offset later batches may go, when nothing says where they lie.
double guess_reach(double half_width, bool degrees) {
    constexpr double least = 200;       // a whole turn in degrees, at 7 decimals
    constexpr double survey = 200'000;  // in metres, at 4 decimals
    if (degrees && half_width < least) return least;
    if (half_width == 0) return survey;
    return std::max(std::clamp(1000 * half_width, least, survey), 2 * half_width);
}

/// The fewest decimals that lose nothing. Steps finer than the data only make a LAZ file larger.
int decimals_in_use(const Cloud& cloud) {
    int decimals = fewest_decimals;
    double factor = std::pow(10.0, decimals);
    for (const double coordinate : cloud.xyz) {
        while (std::abs(coordinate * factor - std::rint(coordinate * factor)) >
               std::max(1e-7, std::abs(coordinate * factor) * 1e-15)) {
            if (++decimals > most_decimals) return most_decimals;
            factor *= 10;
        }
    }
    return decimals;
}

}  // namespace

bool Grid::holds(const Box& box) const {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (!can_store(steps(box.min[axis], axis)) || !can_store(steps(box.max[axis], axis))) return false;
    }
    return true;
}

bool Grid::includes(const Grid& other) const {
    const auto is_near_whole = [](double count, double slack) {
        return std::abs(count - std::rint(count)) < slack;
    };
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double ratio = other.scale[axis] / scale[axis];
        if (!is_near_whole(ratio, 1e-12 * std::abs(ratio)) ||
            !is_near_whole(steps(other.offset[axis], axis), 1e-3))
            return false;
    }
    return true;
}

Grid choose_grid(const Cloud& first, const Box& box, bool only_batch, const WriteOptions& options) {
    Grid grid;
    Vector3 reach{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        grid.offset[axis] = std::round(box.min[axis] / 2 + box.max[axis] / 2) + 0.0;  // never -0
        reach[axis] = std::max(box.max[axis] - grid.offset[axis], grid.offset[axis] - box.min[axis]);
    }
    reach[0] = reach[1] = std::max(reach[0], reach[1]);
    if (!only_batch && !options.bounds) {
        const double half_width = box.min == box.max ? 0 : std::ranges::max(reach);
        reach[0] = reach[1] = guess_reach(first.crs.geographic ? reach[0] : half_width, first.crs.geographic);
        reach[2] = guess_reach(first.crs.geographic ? 0 : half_width, false);
    }

    if (std::ranges::max(reach) > greatest_reach) {
        fail(ErrorCode::unsupported, "the points lie too far apart for LAS: up to {:g} from their centre",
             std::ranges::max(reach));
    }

    const int wanted = only_batch ? decimals_in_use(first) : most_decimals;
    int fewest = wanted;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        int decimals = wanted;
        while (reach[axis] * std::pow(10.0, decimals) > 0x1p31 - 2) --decimals;
        grid.scale[axis] = 1 / std::pow(10.0, decimals);
        fewest = std::min(fewest, decimals);
    }
    if (fewest < std::min(wanted, decimals_without_warning)) {
        options.warn(fmt::format("the points lie so far apart that LAS must round them to steps of {:g}",
                                 std::pow(10.0, -fewest)));
    }
    return grid;
}

}  // namespace pointcl::io::las
