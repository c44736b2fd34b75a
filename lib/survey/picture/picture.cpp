#include <pointcl/picture.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <variant>

#include "core/fail.hpp"
#include "core/vectors.hpp"
#include "survey/picture/dots.hpp"
#include "survey/picture/nearest_surface.hpp"
#include "survey/picture/options.hpp"
#include "survey/picture/page.hpp"
#include "survey/picture/pixel_means.hpp"
#include "survey/picture/sample.hpp"
#include "survey/picture/ticks.hpp"

namespace pointcl::survey {
namespace {

using Pixels = std::variant<PixelMeans, NearestSurface>;

Pixels empty_pixels(const Frame& frame) {
    const auto [width, height] = frame.pixels;
    if (frame.view.is_panorama()) return NearestSurface(width, height);
    return PixelMeans(width, height);
}

std::string describe(const View& view, const std::string& points) {
    if (view.projection == Projection::front) return "Front view of " + points + "  ·  x across, z up";
    if (view.projection == Projection::side) return "Side view of " + points + "  ·  y across, z up";
    if (!view.is_panorama()) return "Plan view of " + points;
    return fmt::format("Panorama of {} from {:.10g}, {:.10g}, {:.10g}", points, view.scanner[0],
                       view.scanner[1], view.scanner[2]);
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
    Pixels pixels;
    std::uint64_t drawn = 0;
    std::uint64_t outside = 0;
    std::uint64_t skipped = 0;
    double nearest = INFINITY;  // of a panorama's points; it gives away a wrong position of the scanner

    [[nodiscard]] std::string caption() const {
        std::string text = describe(frame.view, points_label(drawn));
        if (std::isfinite(nearest))
            text += fmt::format("  ·  nearest {} {} away", value_label(nearest),
                                options.units.metres ? "m" : "units");
        if (outside > 0) text += "  ·  " + points_label(outside) + " outside the frame";
        if (skipped > 0) text += "  ·  " + points_label(skipped) + " without a position or value";
        return text;
    }
};

Picture::Picture(const PointView& sample, std::span<const float> values, const PictureOptions& options) {
    check_picture_options(options);
    check_counts(sample, values);
    const View view{options.projection, options.units.scale, options.scanner.value_or(Vector3{})};
    const Frame frame = fit_frame(sample, view, static_cast<int>(options.size));
    const ColourScale scale =
        options.diverging ? fit_diverging_scale(values) : fit_colour_scale(frame, sample, values);
    impl_ = std::make_unique<Impl>(Impl{options, frame, scale, empty_pixels(frame)});
}

Picture::Picture(Picture&&) noexcept = default;
Picture& Picture::operator=(Picture&&) noexcept = default;
Picture::~Picture() = default;

void Picture::add(const PointView& points, std::span<const float> values) {
    check_counts(points, values);
    Impl& picture = *impl_;
    for (std::size_t row = 0; row < points.size(); ++row) {
        const Vector3 point = points[row];
        if (!vectors::is_finite(point) || std::isnan(values[row])) {
            ++picture.skipped;
        } else if (const std::optional<Spot> spot = picture.frame.spot_of(point)) {
            const float level = picture.scale.level(values[row]);
            std::visit([&](auto& pixels) { pixels.add(*spot, level); }, picture.pixels);
            ++picture.drawn;
            if (const View& view = picture.frame.view; view.is_panorama())
                picture.nearest = std::min(picture.nearest, vectors::length(view.ray_to(point)));
        } else {
            ++picture.outside;
        }
    }
}

void Picture::write(const std::filesystem::path& path) const {
    const char* remark =
        impl_->scale.diverging ? "scale fitted to this scan" : "log scale, fitted to this scan";
    Page page = draw_page(impl_->frame, impl_->scale, impl_->options, impl_->caption(), remark);
    const Canvas map = std::visit(
        [&](const auto& pixels) { return pixels.colours(impl_->scale, impl_->options.high_is_thin); },
        impl_->pixels);
    draw_dots(page.canvas, page.map_left, page.map_top, map, impl_->frame.view.is_panorama());
    page.canvas.write_png(path, colours_of_inks(impl_->options));
}

void write_picture(const std::filesystem::path& path, const PointView& points, std::span<const float> values,
                   const PictureOptions& options) {
    Picture picture(points, values, options);
    picture.add(points, values);
    picture.write(path);
}

}  // namespace pointcl::survey
