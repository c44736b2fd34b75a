#include "survey/picture/colour_scale.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "survey/picture/sample.hpp"

namespace pointcl::survey {
namespace {

constexpr std::size_t enough_values = 200'000;
constexpr std::size_t clipped_one_in = 50;
// A factor of 2 from end to end, so that an even scan does not show its noise as red and green.
constexpr double least_width = 1;

bool is_usable(float value) {
    return value > 0 && !std::isinf(value);
}

}  // namespace

ColourScale fit_colour_scale(const Frame& frame, const PointView& points, std::span<const float> values) {
    struct Sum {
        float logarithms = 0;
        float count = 0;
        Depth depth = no_depth;
    };
    // Coarser than the map, whose pixels are blended with their neighbours.
    constexpr int coarseness = 3;
    Frame coarse = frame;
    for (int& pixels : coarse.pixels) pixels = (pixels + coarseness - 1) / coarseness;
    for (double& pixels : coarse.pixels_per_unit) pixels /= coarseness;
    std::vector<Sum> sums(coarse.area());
    const auto add = [&](std::size_t row) {
        const Vector3 point = points[row];
        const std::optional<Spot> spot = coarse.spot_of(point);
        if (!spot || !is_valid(point) || !is_usable(values[row])) return;
        Sum& sum = sums[spot->pixel];
        if (spot->depth < sum.depth) sum = {.depth = spot->depth};
        if (spot->depth > sum.depth) return;
        sum.logarithms += std::log2(values[row]);
        ++sum.count;
    };
    // Where nearly all rows are unusable, more of them are needed to find enough.
    const auto usable = static_cast<std::size_t>(std::ranges::count_if(values, is_usable));
    visit_some_rows(points.size(), enough_values * (values.size() / (usable + 1) + 1), add);

    std::vector<float> means;
    for (const Sum& sum : sums) {
        if (sum.count > 0) means.push_back(sum.logarithms / sum.count);
    }
    if (means.empty()) return {};
    const auto ranked = [&](std::size_t rank) -> double {
        std::ranges::nth_element(means, means.begin() + static_cast<std::ptrdiff_t>(rank));
        return means[rank];
    };
    const double low = ranked(means.size() / clipped_one_in);
    const double high = ranked(means.size() - 1 - means.size() / clipped_one_in);
    const double widening = std::max(0.0, least_width - (high - low)) / 2;
    return {low - widening, high + widening, true};
}

}  // namespace pointcl::survey
