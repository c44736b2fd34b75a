#include "survey/picture/pixel_means.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/parallel.hpp"

namespace pointcl::survey {
namespace {

constexpr int reach = 2;
constexpr std::size_t band_rows = 64;

/// The weighted sum of some pixels' means.
struct Blend {
    float levels = 0;
    float weight = 0;

    void add(const Blend& other, int offset) {
        const auto share = static_cast<float>(reach + 1 - std::abs(offset));
        levels += share * other.levels;
        weight += share * other.weight;
    }
};

}  // namespace

// Under trees, ground and crown fall in alternate pixels, and that speckle would hide the pattern of the
// survey. So each pixel is blended with those around it. They count alike however many points they hold,
// or a wall would outvote the thin ground beside it.
Canvas PixelMeans::colours(const ColourScale& scale, bool high_is_thin) const {
    Canvas canvas(width_, height_, ink::empty_map);
    parallel_for(height_, band_rows, [&](std::size_t first_row, std::size_t end_row) {
        const auto sum_at = [&](int x, int y) -> const LevelSum& {
            return sums_[static_cast<std::size_t>(y) * width_ + x];
        };
        std::vector<Blend> columns;
        for (auto y = static_cast<int>(first_row); y < static_cast<int>(end_row); ++y) {
            columns.assign(width_, {});
            for (int row = std::max(y - reach, 0); row <= std::min(y + reach, height_ - 1); ++row) {
                for (int x = 0; x < width_; ++x) {
                    const LevelSum& sum = sum_at(x, row);
                    if (sum.points > 0) columns[x].add({sum.mean(), 1}, row - y);
                }
            }
            for (int x = 0; x < width_; ++x) {
                if (sum_at(x, y).points == 0) continue;
                Blend blend;
                for (int column = std::max(x - reach, 0); column <= std::min(x + reach, width_ - 1);
                     ++column) {
                    blend.add(columns[column], column - x);
                }
                canvas.at(x, y) = scale.ink(blend.levels / blend.weight, high_is_thin);
            }
        }
    });
    return canvas;
}

}  // namespace pointcl::survey
