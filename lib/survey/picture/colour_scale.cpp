#include "survey/picture/colour_scale.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "survey/picture/sample.hpp"

namespace pointcl::survey {
namespace {

constexpr std::size_t enough_values = 200'000;
constexpr double clipped_one_in = 50;
// A factor of 2 from end to end, so that an even scan does not show its noise as red and green.
constexpr double least_width = 1;

bool is_usable(float value) {
    return value > 0 && !std::isinf(value);
}

/// The mean logarithm of a patch of the map.
struct Patch {
    float logarithm = 0;
    Depth depth = 0;
    float area = 1;
};

/// A panorama magnifies what is near, such as the tripod, so that counts by its true area. What is far gains
/// nothing, or a few strays would outweigh the scan.
void shrink_near(std::vector<Patch>& patches) {
    const auto middle = patches.begin() + std::ssize(patches) / 2;
    std::ranges::nth_element(patches, middle, {}, &Patch::depth);
    const Depth usual = middle->depth;
    for (Patch& patch : patches)
        patch.area =
            static_cast<float>(std::exp2(2 * std::min(patch.depth - usual, 0) / depths_per_doubling));
}

/// The logarithm of the patch with which an area is exceeded.
double logarithm_beyond(const auto& patches, double area) {
    double logarithm = 0;
    for (const Patch& patch : patches) {
        logarithm = patch.logarithm;
        area -= patch.area;
        if (area < 0) break;
    }
    return logarithm;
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
        if (!spot || !vectors::is_finite(point) || !is_usable(values[row])) return;
        Sum& sum = sums[spot->pixel];
        if (spot->depth < sum.depth) sum = {.depth = spot->depth};
        if (spot->depth > sum.depth) return;
        sum.logarithms += std::log2(values[row]);
        ++sum.count;
    };
    // Where nearly all rows are unusable, more of them are needed to find enough.
    const auto usable = static_cast<std::size_t>(std::ranges::count_if(values, is_usable));
    visit_some_rows(points.size(), enough_values * (values.size() / (usable + 1) + 1), add);

    std::vector<Patch> patches;
    for (const Sum& sum : sums) {
        if (sum.count > 0) patches.push_back({sum.logarithms / sum.count, sum.depth});
    }
    if (patches.empty()) return {};
    if (frame.view.is_panorama()) shrink_near(patches);
    std::ranges::sort(patches, {}, &Patch::logarithm);
    double area = 0;
    for (const Patch& patch : patches) area += patch.area;
    const double low = logarithm_beyond(patches, area / clipped_one_in);
    std::ranges::reverse(patches);
    const double high = logarithm_beyond(patches, area / clipped_one_in);
    const double widening = std::max(0.0, least_width - (high - low)) / 2;
    return {low - widening, high + widening, true};
}

ColourScale fit_diverging_scale(std::span<const float> values) {
    std::vector<float> sizes;
    visit_some_rows(values.size(), enough_values, [&](std::size_t row) {
        if (is_usable(std::abs(values[row]))) sizes.push_back(std::abs(values[row]));
    });
    if (sizes.empty()) return {.diverging = true};
    const auto reach = sizes.end() - 1 - std::ssize(sizes) / static_cast<std::ptrdiff_t>(clipped_one_in);
    std::ranges::nth_element(sizes, reach);
    const bool has_sign = std::ranges::any_of(values, [](float value) { return value < 0; });
    return {has_sign ? -*reach : 0, *reach, true, true};
}

}  // namespace pointcl::survey
