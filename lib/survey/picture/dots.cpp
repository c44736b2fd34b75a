#include "survey/picture/dots.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "core/parallel.hpp"

namespace pointcl::survey {
namespace {

constexpr std::size_t band_rows = 64;
constexpr int block_size = 4;
// Covers the eight pixels around a point, or a regular scan would show a moiré of pinholes.
constexpr float smallest = 1.5F;
constexpr float radius_per_spacing = 1.1F;

/// How many pixels hold points, in square blocks.
class Crowding {
public:
    explicit Crowding(const Canvas& map)
        : columns_(map.width() / block_size + 1),
          rows_(map.height() / block_size + 1),
          sums_(static_cast<std::size_t>(columns_ + 1) * (rows_ + 1)) {
        for (int y = 0; y < map.height(); ++y) {
            for (int x = 0; x < map.width(); ++x) {
                sums_[index(x / block_size + 1, y / block_size + 1)] += map.at(x, y) != ink::empty_map;
            }
        }
        for (int row = 1; row <= rows_; ++row) {
            int in_row = 0;
            for (int column = 1; column <= columns_; ++column) {
                in_row += sums_[index(column, row)];
                sums_[index(column, row)] = in_row + sums_[index(column, row - 1)];
            }
        }
    }

    /// The mean distance between those pixels, within `reach` blocks of one of them.
    [[nodiscard]] float spacing(int x, int y, int reach) const {
        const int left = std::max(x / block_size - reach, 0);
        const int top = std::max(y / block_size - reach, 0);
        const int right = std::min(x / block_size + reach + 1, columns_);
        const int bottom = std::min(y / block_size + reach + 1, rows_);
        const int count = sums_[index(right, bottom)] - sums_[index(left, bottom)] -
                          sums_[index(right, top)] + sums_[index(left, top)];
        return block_size *
               std::sqrt(static_cast<float>((right - left) * (bottom - top)) / static_cast<float>(count));
    }

private:
    [[nodiscard]] std::size_t index(int column, int row) const {
        return static_cast<std::size_t>(row) * (columns_ + 1) + column;
    }

    int columns_;
    int rows_;
    std::vector<int> sums_;  // over all blocks above and to the left
};

/// The rows of the map that one thread draws.
class Band {
public:
    Band(int width, int begin, int end)
        : width_(width), begin_(begin), end_(end), paints_(static_cast<std::size_t>(width) * (end - begin)) {}

    void add_dot(int centre_x, int centre_y, float radius, Ink solid) {
        const int reach = static_cast<int>(radius + 0.33F);
        for (int y = std::max(centre_y - reach, begin_); y <= std::min(centre_y + reach, end_ - 1); ++y) {
            for (int x = std::max(centre_x - reach, 0); x <= std::min(centre_x + reach, width_ - 1); ++x) {
                Paint& paint = at(x, y);
                const int square = (x - centre_x) * (x - centre_x) + (y - centre_y) * (y - centre_y);
                if (paint.opacity == ink::opacities && square >= paint.square) continue;
                const float cover = radius + 0.5F - std::sqrt(static_cast<float>(square));
                const int opacity =
                    std::min(static_cast<int>(std::lround(cover * ink::opacities)), ink::opacities);
                if (opacity <= 0) continue;
                // Where dots overlap, their edges add up and the nearest gives the colour.
                paint.opacity = static_cast<std::uint8_t>(std::min(paint.opacity + opacity, ink::opacities));
                if (square < paint.square) {
                    paint.square = static_cast<std::uint16_t>(square);
                    paint.solid = solid;
                }
            }
        }
    }

    /// Leaves out `margin` columns on each side.
    void copy_to(Canvas& page, int left, int top, int margin) {
        for (int y = begin_; y < end_; ++y) {
            for (int x = 0; x < width_ - 2 * margin; ++x) {
                const Paint& paint = at(x + margin, y);
                if (paint.opacity > 0) page.at(left + x, top + y) = ink::faded(paint.solid, paint.opacity);
            }
        }
    }

private:
    struct Paint {
        std::uint16_t square = UINT16_MAX;  // of the distance to the nearest dot's centre
        Ink solid = 0;
        std::uint8_t opacity = 0;
    };

    Paint& at(int x, int y) { return paints_[static_cast<std::size_t>(y - begin_) * width_ + x]; }

    int width_;
    int begin_;
    int end_;
    std::vector<Paint> paints_;
};

/// Enough to close the gaps between the points of a typical part of the map. Thinner parts keep theirs.
float largest_radius(const Canvas& map, const Crowding& crowding) {
    const int size = std::max(map.width(), map.height());
    std::vector<float> spacings;
    for (int y = 0; y < map.height(); ++y) {
        for (int x = 0, seen = y; x < map.width(); ++x) {
            if (map.at(x, y) == ink::empty_map || seen++ % 16 != 0) continue;  // a sample will do
            spacings.push_back(crowding.spacing(x, y, size / 400));
        }
    }
    const float most = std::max(4.F, static_cast<float>(size) / 170);
    if (spacings.empty()) return most;
    const auto median = spacings.begin() + std::ssize(spacings) / 2;
    std::ranges::nth_element(spacings, median);
    return std::clamp(radius_per_spacing * *median, std::max(smallest, most / 4), most);
}

void draw_within(Canvas& page, int left, int top, const Canvas& map, int margin) {
    const Crowding crowding(map);
    const float largest = largest_radius(map, crowding);
    const int reach = static_cast<int>(largest) + 1;

    parallel_for(map.height(), band_rows, [&](std::size_t first_row, std::size_t end_row) {
        const auto begin = static_cast<int>(first_row);
        const auto end = static_cast<int>(end_row);
        Band band(map.width(), begin, end);
        for (int y = std::max(begin - reach, 0); y < std::min(end + reach, map.height()); ++y) {
            for (int x = 0; x < map.width(); ++x) {
                if (map.at(x, y) == ink::empty_map) continue;
                const float radius =
                    std::clamp(radius_per_spacing * crowding.spacing(x, y, reach), smallest, largest);
                band.add_dot(x, y, radius, map.at(x, y));
            }
        }
        band.copy_to(page, left, top, margin);
    });
}

}  // namespace

void draw_dots(Canvas& page, int left, int top, const Canvas& map, bool wraps) {
    if (!wraps) return draw_within(page, left, top, map, 0);
    // Wider than a dot and the blocks that set its size.
    const int margin = block_size * (8 + map.width() / 128);
    Canvas widened(map.width() + 2 * margin, map.height(), ink::empty_map);
    for (int y = 0; y < map.height(); ++y) {
        for (int x = 0; x < widened.width(); ++x)
            widened.at(x, y) = map.at((x + map.width() - margin) % map.width(), y);
    }
    draw_within(page, left, top, widened, margin);
}

}  // namespace pointcl::survey
