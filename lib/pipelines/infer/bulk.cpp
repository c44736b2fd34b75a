#include "pipelines/infer/bulk.hpp"

#include "core/boxes.hpp"
#include "core/vectors.hpp"

namespace pointcl::survey {

Bulk::Bulk(std::span<const Vector3> positions, double near) : box(no_box) {
    constexpr double no_data = 1e18;  // as on the device
    rows.reserve(positions.size());
    for (std::uint32_t row = 0; row < positions.size(); ++row) {
        if (holds(padded({}, no_data), positions[row])) rows.push_back(row);
    }
    if (rows.empty()) return;

    Box middle;
    Rows order = rows;
    const auto tail = std::ssize(order) / 100;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const auto coordinate = [&](std::uint32_t row) { return positions[row][axis]; };
        const auto at_rank = [&](Rows::iterator rank) {
            std::ranges::nth_element(order, rank, {}, coordinate);
            return coordinate(*rank);
        };
        middle.min[axis] = at_rank(order.begin() + tail);
        middle.max[axis] = at_rank(order.end() - 1 - tail);
    }
    const Box reach = padded(middle, std::max(near, side(middle, longest_axis(middle))));
    std::erase_if(rows, [&](std::uint32_t row) { return !holds(reach, positions[row]); });
    box = box_around(rows, [&](std::uint32_t row) { return positions[row]; });
}

Vector3 mean_of(std::span<const Vector3> positions, std::span<const std::uint32_t> rows) {
    using namespace vectors;
    const Vector3& first = positions[rows.front()];
    Vector3 sum{};
    for (const std::uint32_t row : rows) sum = sum + (positions[row] - first);
    return first + 1 / static_cast<double>(rows.size()) * sum;
}

}  // namespace pointcl::survey
