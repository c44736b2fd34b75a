#include "survey/picture/nearest_surface.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <span>

#include "core/parallel.hpp"

namespace pointcl::survey {
namespace {

constexpr std::size_t band_rows = 64;
constexpr int same_surface = 1;        // depths this far apart still belong together
constexpr int neighbours_wanted = 24;  // as many as lie within two pixels on a closed surface

/// The pixels that hold points, each with how far it reaches to its neighbours on the same surface.
class Patches {
public:
    Patches(int width, int height, std::span<const Depth> depths)
        : width_(width),
          height_(height),
          farthest_(std::max(8, width / 100)),
          depths_(depths),
          reaches_(depths.size()) {
        parallel_for(height, band_rows, [&](std::size_t first_row, std::size_t end_row) {
            for (auto y = static_cast<int>(first_row); y < static_cast<int>(end_row); ++y) {
                for (int x = 0; x < width; ++x) {
                    if (depths[index(x, y)] != no_depth) reaches_[index(x, y)] = find_reach(x, y);
                }
            }
        });
    }

    /// Calls visit(from, to, dx, dy) for each pixel that a patch reaches in some rows, where `to` counts
    /// from the start of those rows.
    template <class Visit>
    void spread(int begin, int end, const Visit& visit) const {
        for (int y = std::max(begin - farthest_, 0); y < std::min(end + farthest_, height_); ++y) {
            for (int x = 0; x < width_; ++x) {
                const std::size_t from = index(x, y);
                const int reach = reaches_[from];
                if (reach == 0) continue;
                for (int row = std::max(y - reach, begin); row < std::min(y + reach + 1, end); ++row) {
                    for (int dx = -reach; dx <= reach; ++dx)
                        visit(from, index(x + dx, row - begin), dx, row - y);
                }
            }
        }
    }

private:
    [[nodiscard]] std::size_t index(int x, int y) const {
        const int wrapped = x < 0 ? x + width_ : x >= width_ ? x - width_ : x;
        return static_cast<std::size_t>(y) * width_ + wrapped;
    }

    /// Nearer points count too: they stand where the surface's own would be.
    [[nodiscard]] std::uint8_t find_reach(int x, int y) const {
        const int limit = depths_[index(x, y)] + same_surface;
        const auto holds = [&](int dx, int dy) {
            return y + dy >= 0 && y + dy < height_ && depths_[index(x + dx, y + dy)] <= limit ? 1 : 0;
        };
        int reach = 0;
        for (int found = 0; found < neighbours_wanted && reach < farthest_;) {
            ++reach;
            for (int along = -reach; along < reach; ++along) {
                found +=
                    holds(along, -reach) + holds(reach, along) + holds(-along, reach) + holds(-reach, -along);
            }
        }
        return static_cast<std::uint8_t>(reach);
    }

    int width_;
    int height_;
    int farthest_;
    std::span<const Depth> depths_;
    std::vector<std::uint8_t> reaches_;
};

/// For each pixel, the depth by which patches have reached it from all four sides. So a surface closes its
/// gaps but does not grow at its edge, and neither a wire nor sloping ground hides anything.
std::vector<Depth> enclosing_depths(const Patches& patches, std::span<const Depth> depths, int width) {
    std::vector<Depth> enclosing(depths.size());
    parallel_for(depths.size() / width, band_rows, [&](std::size_t first_row, std::size_t end_row) {
        std::vector<std::array<Depth, 4>> sides((end_row - first_row) * width,
                                                {no_depth, no_depth, no_depth, no_depth});
        patches.spread(static_cast<int>(first_row), static_cast<int>(end_row),
                       [&](std::size_t from, std::size_t to, int dx, int dy) {
                           if (dx == 0 && dy == 0) return;
                           const bool upper = dy < 0 || (dy == 0 && dx < 0);
                           const bool left = dx < 0 || (dx == 0 && dy > 0);
                           Depth& side = sides[to][(upper ? 2 : 0) + (left ? 1 : 0)];
                           side = std::min(side, depths[from]);
                       });
        for (std::size_t i = 0; i < sides.size(); ++i)
            enclosing[first_row * width + i] = std::ranges::max(sides[i]);
    });
    return enclosing;
}

}  // namespace

Canvas NearestSurface::colours(const ColourScale& scale, bool high_is_thin) const {
    const Patches patches(width_, height_, depths_);
    const std::vector<Depth> enclosing = enclosing_depths(patches, depths_, width_);
    const auto is_seen = [&](std::size_t pixel) {
        return depths_[pixel] != no_depth && depths_[pixel] <= enclosing[pixel] + same_surface;
    };
    // A point is blended with those of its own surface, and a gap with those that enclose it.
    const auto contributes = [&](std::size_t from, std::size_t to) {
        if (is_seen(to)) return std::abs(depths_[from] - depths_[to]) <= same_surface;
        return enclosing[to] != no_depth && depths_[from] <= enclosing[to];
    };

    Canvas canvas(width_, height_, ink::empty_map);
    parallel_for(height_, band_rows, [&](std::size_t first_row, std::size_t end_row) {
        struct Blend {
            float levels = 0;
            float weight = 0;
        };
        std::vector<Blend> blends((end_row - first_row) * width_);
        patches.spread(static_cast<int>(first_row), static_cast<int>(end_row),
                       [&](std::size_t from, std::size_t to, int dx, int dy) {
                           if (!contributes(from, first_row * width_ + to)) return;
                           const auto falloff = static_cast<float>(3 + dx * dx + dy * dy);
                           const float weight = 1 / (falloff * falloff);
                           blends[to].levels += weight * sums_[from].mean();
                           blends[to].weight += weight;
                       });
        for (std::size_t i = 0; i < blends.size(); ++i) {
            if (blends[i].weight == 0) continue;
            canvas.at(static_cast<int>(i % width_), static_cast<int>(first_row + i / width_)) =
                scale.ink(blends[i].levels / blends[i].weight, high_is_thin);
        }
    });
    return canvas;
}

}  // namespace pointcl::survey
