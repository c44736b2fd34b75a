#include "survey/page/axes.hpp"

#include <bit>
#include <numeric>

#include "core/boxes.hpp"
#include "core/parallel.hpp"

namespace pointcl::survey {
namespace {

/// Without the outermost hundredth, so that strays decide nothing.
Box bulk_of(const Cloud& cloud) {
    Box box;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        std::vector<double> sample;
        for (std::size_t row = 0; row < cloud.size(); row += cloud.size() / 10'000 + 1)
            sample.push_back(cloud.xyz[3 * row + axis]);
        std::ranges::sort(sample);
        const std::size_t skipped = (sample.size() + 190) / 200;
        box.min[axis] = sample[skipped], box.max[axis] = sample[sample.size() - 1 - skipped];
    }
    return box;
}

/// Roughly, for each point, with the rows as they are.
double bits_in_file_order(const Cloud& cloud, const std::array<Steps, 3>& steps) {
    double bits = 0, samples = 0;
    for (std::size_t row = 1; row < cloud.size(); row += 61, ++samples) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const double change = std::abs(cloud.xyz[3 * row + axis] - cloud.xyz[3 * row - 3 + axis]);
            bits += std::log2(1 + std::min(4 * change / steps[axis].step, 1e15));
        }
    }
    return bits / std::max(1.0, samples);
}

void sort_along_curve(const Cloud& cloud, const Box& bulk, std::vector<std::uint32_t>& order) {
    constexpr int bits = 13, row_bits = 64 - 3 * bits;
    constexpr double cells = 1 << bits;
    const double reach = std::max(side(bulk, longest_axis(bulk)), 1e-300);
    std::vector<std::uint64_t> spread(1 << bits), keys(order.size());
    for (std::size_t cell = 1; cell < spread.size(); ++cell) spread[cell] = spread[cell / 2] << 3 | cell % 2;
    for (std::size_t row = 0; row < keys.size(); ++row) {
        keys[row] = row;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const double share = 0.1 + 0.8 * (cloud.xyz[3 * row + axis] - bulk.min[axis]) / reach;
            const double cell = share > 0 ? std::min(share * cells, cells - 1) : 0;
            keys[row] |= spread[static_cast<std::size_t>(cell)] << (row_bits + axis);
        }
    }
    std::ranges::sort(keys);
    std::ranges::transform(keys, order.begin(), [](std::uint64_t key) {
        return static_cast<std::uint32_t>(key % (1 << row_bits));
    });
}

}  // namespace

AxisPlan plan_axes(const Cloud& valid_points, const Vector3& scale, bool keep_order) {
    AxisPlan plan{.order = std::vector<std::uint32_t>(valid_points.size())};
    if (plan.order.empty()) return plan;
    std::iota(plan.order.begin(), plan.order.end(), 0);
    const Box bulk = bulk_of(valid_points), lengths = scaled(bulk, scale);
    const double reach = side(lengths, longest_axis(lengths));
    parallel_for(3, 1, [&](std::size_t axis, std::size_t) {
        const double wanted = std::clamp(3e-6 * reach, 1e-15, 1e-3) / scale[axis];
        const double step = std::pow(10, std::floor(std::log10(wanted) + 1e-9));
        const double middle = std::midpoint(bulk.min[axis], bulk.max[axis]);
        plan.steps[axis] = steps_of(axis_values(valid_points, axis, plan.order), step / 10)
                               .value_or(Steps{step, std::rint(middle)});
    });
    // A scanner's own order suits its other fields too, such as time.
    constexpr double costly_bits = 40;
    if (!keep_order && bits_in_file_order(valid_points, plan.steps) > costly_bits)
        sort_along_curve(valid_points, bulk, plan.order);
    return plan;
}

std::vector<double> axis_values(const Cloud& cloud, std::size_t axis,
                                const std::vector<std::uint32_t>& order) {
    std::vector<double> values(order.size());
    std::ranges::transform(order, values.begin(), [&](std::size_t row) { return cloud.xyz[3 * row + axis]; });
    return values;
}

}  // namespace pointcl::survey
