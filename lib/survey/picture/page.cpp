#include "survey/picture/page.hpp"

#include <algorithm>
#include <cmath>

#include "survey/picture/text.hpp"
#include "survey/picture/ticks.hpp"

namespace pointcl::survey {
namespace {

// Lengths on the page, in pixels at the default size.
constexpr int margin = 24;
constexpr int title_em = 24;
constexpr int heading_em = 17;
constexpr int label_em = 15;
constexpr int tick_length = 6;
constexpr int footer_height = 136;
constexpr int footer_width = 800;
constexpr int ramp_width = 400;

int whole(double pixels) {
    return static_cast<int>(std::lround(pixels));
}

/// Title and caption on top, then the map with its axes, then the legend and the scale bar.
class PagePainter {
public:
    PagePainter(const Frame& frame, const PictureOptions& options)
        : frame_(frame),
          options_(options),
          zoom_(
              std::max(1.0, static_cast<double>(options.size) / static_cast<double>(PictureOptions{}.size))),
          ticks_(axis_ticks()),
          left_(std::max(px(margin + tick_length + 4) + widest(ticks_[1]), widest(ticks_[0]) / 2 + px(4))),
          width_(std::max(frame.pixels[0], px(footer_width))),
          map_left_(left_ + (width_ - frame.pixels[0]) / 2),
          map_top_(px(options.title.empty() ? 52 : 84)),
          map_bottom_(map_top_ + frame.pixels[1]),
          canvas_(left_ + width_ + std::max(px(margin), widest(ticks_[0]) / 2 + px(4)),
                  map_bottom_ + px(footer_height), ink::paper) {}

    Page paint(const ColourScale& scale, const std::string& caption, const std::string& remark) && {
        Text(options_.title, px(title_em), width_).draw(canvas_, left_, px(42));
        Text(caption, px(label_em), width_)
            .draw(canvas_, left_, map_top_ - px(16), Align::left, ink::faint_text);
        draw_axes();
        draw_legend(scale, remark);
        if (!frame_.view.is_panorama()) draw_scale_bar();
        return {std::move(canvas_), map_left_, map_top_};
    }

private:
    [[nodiscard]] int px(int length) const { return whole(length * zoom_); }
    [[nodiscard]] Text label(const std::string& text) const { return {text, px(label_em)}; }

    [[nodiscard]] int widest(const std::vector<Tick>& ticks) const {
        int width = 0;
        for (const Tick& tick : ticks) width = std::max(width, label(tick.label).width());
        return width;
    }

    /// The grid of a plan is square. Heights, whose range is mostly small, get closer ticks.
    [[nodiscard]] std::array<std::vector<Tick>, 2> axis_ticks() const {
        if (frame_.view.is_panorama()) return panorama_ticks();
        const auto along = [&](std::size_t axis, int room) {
            return linear_ticks(frame_.min[axis], frame_.max(axis),
                                round_step(room / frame_.pixels_per_unit[axis]));
        };
        const int room = std::max(px(80), widest(along(0, px(80))) + px(24));
        return {along(0, room),
                along(1, frame_.view.projection == Projection::top || frame_.is_slice ? room : px(28))};
    }

    [[nodiscard]] std::array<std::vector<Tick>, 2> panorama_ticks() const {
        const double pixel = 1 / frame_.pixels_per_unit[0];
        std::vector<Tick> bearings = angle_ticks(0, 360, px(80) * pixel);
        constexpr std::array directions{" (+y)", " (+x)", " (−y)", " (−x)"};
        for (Tick& tick : bearings) {
            if (whole(tick.value) % 90 == 0) tick.label += directions.at(whole(tick.value) / 90 % 4);
        }
        return {bearings, angle_ticks(frame_.min[1], frame_.max(1) + pixel / 2, px(30) * pixel)};
    }

    void draw_axes() {
        const auto [width, height] = frame_.pixels;
        const int tick = px(tick_length);
        canvas_.fill(map_left_, map_top_, width, height, ink::empty_map);
        for (const Tick& x : ticks_[0]) {
            const int column =
                map_left_ + std::min(static_cast<int>(frame_.offset(0, x.value)), width - px(1));
            canvas_.fill(column, map_top_, px(1), height, ink::grid);
            canvas_.fill(column, map_bottom_, px(1), tick, ink::text);
            label(x.label).draw(canvas_, column, map_bottom_ + tick + px(17), Align::centre);
        }
        for (const Tick& y : ticks_[1]) {
            const int row =
                std::max(map_bottom_ - px(1) - static_cast<int>(frame_.offset(1, y.value)), map_top_);
            canvas_.fill(map_left_, row, width, px(1), ink::grid);
            canvas_.fill(map_left_ - tick, row, tick, px(1), ink::text);
            label(y.label).draw(canvas_, map_left_ - tick - px(4), row + px(6), Align::right);
        }
    }

    void draw_legend(const ColourScale& scale, const std::string& remark) {
        const int top = map_bottom_ + px(74);
        const int height = px(18);
        const int baseline = top + px(14);
        const int gap = px(8);
        // The ramp takes some of the room that a wide map leaves.
        const int width = px(ramp_width) + std::min(width_ - px(footer_width), px(200));

        std::string heading = options_.quantity;
        if (!options_.unit.empty()) heading += (heading.empty() ? "" : ", in ") + options_.unit;
        const Text note = label(scale.known ? remark : "");
        const Text head(heading, px(heading_em), width + px(160) - note.width());
        head.draw(canvas_, left_, top - px(11));
        note.draw(canvas_, left_ + head.width() + (heading.empty() ? 0 : 2 * gap), top - px(11), Align::left,
                  ink::faint_text);

        const Text low_end = label(scale.diverging ? "" : options_.high_is_thin ? "dense" : "thin");
        const Text high_end = label(scale.diverging ? "" : options_.high_is_thin ? "thin" : "dense");
        const int left = left_ + (scale.diverging ? px(24) : low_end.width() + gap);
        low_end.draw(canvas_, left_, baseline);
        high_end.draw(canvas_, left + width + gap, baseline);
        for (int x = 0; x < width; ++x) {
            const double between = std::lerp(scale.low, scale.high, (x + 0.5) / width);
            const double level = scale.diverging ? scale.level(static_cast<float>(between)) : between;
            canvas_.fill(left + x, top, 1, height, scale.ink(level, options_.high_is_thin));
        }
        if (scale.known) draw_legend_ticks(scale, left, top + height, width);

        const int swatch = left + width + gap + high_end.width() + px(22);
        const int thickness = frame_.is_slice ? px(3) : height;
        canvas_.fill(swatch, top + (height - thickness) / 2, height, thickness, ink::empty_map);
        label(frame_.is_slice ? "zero" : "no points").draw(canvas_, swatch + height + gap, baseline);
    }

    [[nodiscard]] Text end_label(const char* beyond, double value) const {
        if (value == 0) return label("0");
        return label((frame_.is_slice ? "" : beyond) + std::string(value < 0 ? "-" : "") +
                     value_label(std::abs(value)));
    }

    /// The values at which the scale is clipped stand at its ends, and round ones where there is room.
    void draw_legend_ticks(const ColourScale& scale, int left, int top, int width) {
        const double low = scale.diverging ? scale.low : std::exp2(scale.low);
        const double high = scale.diverging ? scale.high : std::exp2(scale.high);
        const auto mark = [&](int x, const Text& text) {
            canvas_.fill(left + x, top, px(1), px(tick_length), ink::text);
            text.draw(canvas_, left + x, top + px(tick_length + 17), Align::centre);
        };
        const int last = width - px(1);
        const Text low_end = end_label("≤ ", low);
        const Text high_end = end_label("≥ ", high);
        mark(0, low_end);
        mark(last, high_end);

        const int gap = px(14);
        const auto spaced = [&](int room) {
            const double step = (scale.high - scale.low) * room / width;
            return scale.diverging ? linear_ticks(low, high, round_step(step))
                                   : logarithmic_ticks(low, high, std::exp2(step));
        };
        for (const Tick& tick : spaced(std::max(px(44), widest(spaced(px(44))) + gap))) {
            const int x = whole(scale.position(scale.diverging ? tick.value : std::log2(tick.value)) * last);
            const Text text = label(tick.value == 0 ? "0" : tick.label);
            const int room = std::min(x - low_end.width() / 2, last - x - high_end.width() / 2);
            if (room >= text.width() / 2 + gap) mark(x, text);
        }
    }

    void draw_scale_bar() {
        const double pixels_per_length = frame_.pixels_per_unit[0] / frame_.view.scale[frame_.view.axes()[0]];
        // The next round length is at most 2.5 times as long, which still fits beside the legend.
        const double length = round_step(px(width_ > px(footer_width + 300) ? 90 : 60) / pixels_per_length);
        const int width = whole(length * pixels_per_length);
        const int left = left_ + width_ - width;
        const int bottom = map_bottom_ + px(92);
        canvas_.fill(left, bottom - px(4), width, px(4), ink::text);
        for (const int x : {left, left + width - px(2)})
            canvas_.fill(x, bottom - px(12), px(2), px(12), ink::text);
        label(length_label(length, options_.units.metres))
            .draw(canvas_, left + width / 2, bottom + px(tick_length + 17), Align::centre);
    }

    const Frame& frame_;
    const PictureOptions& options_;
    double zoom_;
    std::array<std::vector<Tick>, 2> ticks_;
    int left_;  // of the column that holds the title, the map and the footer
    int width_;
    int map_left_;
    int map_top_;
    int map_bottom_;
    Canvas canvas_;
};

}  // namespace

Page draw_page(const Frame& frame, const ColourScale& scale, const PictureOptions& options,
               const std::string& caption, const std::string& remark) {
    return PagePainter(frame, options).paint(scale, caption, remark);
}

}  // namespace pointcl::survey
