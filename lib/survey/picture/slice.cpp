#include "survey/picture/slice.hpp"

#include <algorithm>
#include <cmath>

#include "core/parallel.hpp"
#include "survey/picture/page.hpp"
#include "survey/picture/ticks.hpp"

namespace pointcl::survey {
namespace {

constexpr double most_contours = 24;
// Widths in pixels, at the default size.
constexpr double contour_width = 1.3;
constexpr double zero_width = 3;

class SlicePainter {
public:
    SlicePainter(const Frame& frame, std::span<const float> distances, std::size_t size)
        : width_(frame.pixels[0]),
          height_(frame.pixels[1]),
          distances_(distances),
          pixel_(frame.view.scale[frame.view.axes()[0]] / frame.pixels_per_unit[0]),
          zoom_(std::max(0.8, static_cast<double>(size) / static_cast<double>(PictureOptions{}.size))) {
        const auto [least, greatest] = std::ranges::minmax(distances);
        // Each sign gets its whole half of the colours, since an inside is mostly shallow.
        const double low = std::min(cleaned(least), 0.0), high = std::max(cleaned(greatest), 0.0);
        if (low < high) scale_ = {low, high, true, true};
        constexpr double least_pixels_apart = 6;
        step_ = round_step(std::max((high - low) / most_contours, least_pixels_apart * pixel_));
    }

    [[nodiscard]] const ColourScale& scale() const { return scale_; }
    [[nodiscard]] double contour_step() const { return step_; }

    void paint(Page& page) const {
        constexpr std::size_t band_columns = 64;
        parallel_for(width_, band_columns, [&](std::size_t first, std::size_t end) {
            for (auto x = static_cast<int>(first); x < static_cast<int>(end); ++x) {
                for (int y = 0; y < height_; ++y)
                    page.canvas.at(page.map_left + x, page.map_top + height_ - 1 - y) = ink_at(x, y);
            }
        });
    }

private:
    /// In a face that lies in the plane, rounding would draw lines all over.
    [[nodiscard]] double cleaned(float distance) const {
        return std::abs(distance) < pixel_ / 100 ? 0 : distance;
    }

    [[nodiscard]] double at(int x, int y) const {
        const std::size_t column = std::clamp(x, 0, width_ - 1), row = std::clamp(y, 0, height_ - 1);
        return cleaned(distances_[column * height_ + row]);
    }

    /// The change from one pixel to the next. It looks both ways, since an unsigned field has a crease at
    /// zero. No distance grows faster than the way to it, so a jump of the sign draws no lines.
    [[nodiscard]] double slope_at(int x, int y) const {
        const double here = at(x, y);
        const auto along = [&](int dx, int dy) {
            return std::max(std::abs(at(x + dx, y + dy) - here), std::abs(at(x - dx, y - dy) - here));
        };
        return std::min(std::hypot(along(1, 0), along(0, 1)), pixel_);
    }

    [[nodiscard]] Ink ink_at(int x, int y) const {
        const double distance = at(x, y), slope = slope_at(x, y);
        const Ink solid = scale_.ink(scale_.level(static_cast<float>(distance)));
        if (slope == 0) return solid;
        const auto cover = [&](double contour, double line_width) {
            return std::clamp((line_width * zoom_ + 1) / 2 - std::abs(distance - contour) / slope, 0.0, 1.0);
        };
        const double darkness =
            std::max(cover(0, zero_width), cover(std::round(distance / step_) * step_, contour_width) * 0.55);
        const int opacity = static_cast<int>(std::lround((1 - darkness) * ink::opacities));
        return opacity == 0 ? ink::empty_map : ink::faded(solid, opacity);
    }

    int width_;
    int height_;
    std::span<const float> distances_;
    double pixel_;  // its side, as a length
    double zoom_;
    ColourScale scale_{.diverging = true};
    double step_ = 1;
};

}  // namespace

Frame slice_frame(const Box& box, std::size_t axis, const PictureOptions& options) {
    constexpr std::array projections{Projection::side, Projection::front, Projection::top};
    Frame frame{.view = {projections.at(axis), options.units.scale}, .is_slice = true};
    const std::array<std::size_t, 2> axes = frame.view.axes();
    const auto side = [&](std::size_t i) { return box.max[axes[i]] - box.min[axes[i]]; };
    const auto length = [&](std::size_t i) { return side(i) * options.units.scale[axes[i]]; };
    for (std::size_t i = 0; i < 2; ++i) {
        const double pixels = length(i) / std::max(length(0), length(1)) * static_cast<double>(options.size);
        frame.pixels[i] = std::max(1, static_cast<int>(std::lround(pixels)));
        frame.pixels_per_unit[i] = std::max(pixels, 1.0) / side(i);
        frame.min[i] = box.min[axes[i]];
    }
    return frame;
}

void write_slice(const std::filesystem::path& path, const Frame& frame, std::span<const float> distances,
                 const PictureOptions& options, const std::string& caption) {
    const SlicePainter painter(frame, distances, options.size);
    Page page = draw_page(frame, painter.scale(), options, caption,
                          "contours every " + length_label(painter.contour_step(), options.units.metres));
    painter.paint(page);
    page.canvas.write_png(path, colours_of_inks(options));
}

}  // namespace pointcl::survey
