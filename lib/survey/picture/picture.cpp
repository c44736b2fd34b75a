#include <pointcl/picture.hpp>

#include <cmath>
#include <cstdint>

#include "core/fail.hpp"
#include "survey/picture/dots.hpp"
#include "survey/picture/page.hpp"
#include "survey/picture/pixel_means.hpp"
#include "survey/picture/sample.hpp"
#include "survey/picture/ticks.hpp"

namespace pointcl::survey {
namespace {

constexpr std::size_t min_size = 400;
constexpr std::size_t max_size = 8000;
constexpr double max_unit_scale = 1e12;

void check_options(const PictureOptions& options) {
    if (options.size < min_size || options.size > max_size) {
        fail(ErrorCode::invalid_argument, "picture: the size is {} pixels, but must be from {} to {}",
             options.size, min_size, max_size);
    }
    for (const double scale : options.units.scale) {
        if (!(scale >= 1 / max_unit_scale && scale <= max_unit_scale)) {
            fail(ErrorCode::invalid_argument,
                 "picture: the unit's scale is {}, but must be from {:g} to {:g}", scale, 1 / max_unit_scale,
                 max_unit_scale);
        }
    }
}

void check_counts(const PointView& points, std::span<const float> values) {
    if (points.size() != values.size()) {
        fail(ErrorCode::invalid_argument, "picture: {} points have {} values", points.size(), values.size());
    }
}

}  // namespace

struct Picture::Impl {
    PictureOptions options;
    Frame frame;
    ColourScale scale;
    PixelMeans means;
    std::uint64_t drawn = 0;
    std::uint64_t outside = 0;
    std::uint64_t skipped = 0;

    /// Zero and infinity have no logarithm to average, so they count as the scale's ends.
    [[nodiscard]] float logarithm(float value) const {
        if (value <= 0) return static_cast<float>(scale.low);
        return std::isinf(value) ? static_cast<float>(scale.high) : std::log2(value);
    }

    [[nodiscard]] std::string caption() const {
        std::string text = "Plan view of " + points_label(drawn);
        if (outside > 0) text += "  ·  " + points_label(outside) + " outside the frame";
        if (skipped > 0) text += "  ·  " + points_label(skipped) + " without a position or value";
        return text;
    }
};

Picture::Picture(const PointView& sample, std::span<const float> values, const PictureOptions& options) {
    check_options(options);
    check_counts(sample, values);
    const Frame frame = fit_frame(sample, options.units.scale, static_cast<int>(options.size));
    impl_ = std::make_unique<Impl>(Impl{options, frame, fit_colour_scale(frame, sample, values),
                                        PixelMeans(frame.pixels[0], frame.pixels[1])});
}

Picture::Picture(Picture&&) noexcept = default;
Picture& Picture::operator=(Picture&&) noexcept = default;
Picture::~Picture() = default;

void Picture::add(const PointView& points, std::span<const float> values) {
    check_counts(points, values);
    Impl& picture = *impl_;
    for (std::size_t row = 0; row < points.size(); ++row) {
        const Vector3 point = points[row];
        if (!is_valid(point) || std::isnan(values[row])) {
            ++picture.skipped;
        } else if (const std::optional<std::size_t> pixel = picture.frame.pixel_of(point)) {
            picture.means.add(*pixel, picture.logarithm(values[row]));
            ++picture.drawn;
        } else {
            ++picture.outside;
        }
    }
}

void Picture::write(const std::filesystem::path& path) const {
    Page page = draw_page(impl_->frame, impl_->scale, impl_->options, impl_->caption());
    draw_dots(page.canvas, page.map_left, page.map_top,
              impl_->means.colours(impl_->scale, impl_->options.high_is_thin));
    page.canvas.write_png(path, impl_->options.palette);
}

void write_picture(const std::filesystem::path& path, const PointView& points, std::span<const float> values,
                   const PictureOptions& options) {
    Picture picture(points, values, options);
    picture.add(points, values);
    picture.write(path);
}

}  // namespace pointcl::survey
