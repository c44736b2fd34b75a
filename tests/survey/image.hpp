#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <vector>

#include <doctest/doctest.h>
#include <png.h>

namespace pointcl::test {

using Colour = std::array<std::uint8_t, 3>;

inline bool is_red(const Colour& c) {
    return c[0] > 200 && c[1] < 70 && c[2] < 70;
}
inline bool is_yellow(const Colour& c) {
    return c[0] > 230 && c[1] > 210 && c[2] < 130;
}
inline bool is_green(const Colour& c) {
    return c[0] < 60 && c[1] > 130 && c[2] < 100;
}
inline bool is_blue(const Colour& c) {
    return c[0] < 70 && c[2] > 200;
}
inline bool is_coloured(const Colour& c) {
    return std::ranges::max(c) - std::ranges::min(c) > 20;
}
inline bool is_black(const Colour& c) {
    return std::ranges::max(c) < 25;
}

struct Area {
    int left = 0;
    int top = 0;
    int right = 0;  ///< One past the last.
    int bottom = 0;

    [[nodiscard]] int width() const { return right - left; }
    [[nodiscard]] int height() const { return bottom - top; }
};

/// A decoded picture, whose parts are found by their looks.
class Image {
public:
    explicit Image(const std::filesystem::path& path) {
        png_image png{.version = PNG_IMAGE_VERSION};
        REQUIRE(png_image_begin_read_from_file(&png, path.c_str()));
        png.format = PNG_FORMAT_RGB;
        page = {0, 0, static_cast<int>(png.width), static_cast<int>(png.height)};
        pixels_.resize(static_cast<std::size_t>(png.width) * png.height);
        REQUIRE(png_image_finish_read(&png, nullptr, pixels_.data(), 0, nullptr));
        // Only the map's background is a bluish grey, apart from the small swatch in the legend.
        const auto is_background = [](const Colour& c) { return !is_coloured(c) && c[2] > c[0]; };
        map = box(page, is_background);
        while (count({0, map.bottom - 1, page.right, map.bottom}, is_background) < 50) --map.bottom;
        map = box({0, 0, page.right, map.bottom}, is_background);
    }

    [[nodiscard]] const Colour& at(int x, int y) const {
        return pixels_.at(static_cast<std::size_t>(y) * page.right + x);
    }

    /// The colour at a share of the map's width from its left, and of its height from its bottom.
    [[nodiscard]] const Colour& on_map(double x, double y) const {
        return at(map.left + static_cast<int>(x * map.width()),
                  map.bottom - 1 - static_cast<int>(y * map.height()));
    }

    template <class Predicate>
    [[nodiscard]] int count(const Area& area, const Predicate& wanted) const {
        int total = 0;
        for (int y = area.top; y < area.bottom; ++y) {
            for (int x = area.left; x < area.right; ++x) total += wanted(at(x, y)) ? 1 : 0;
        }
        return total;
    }

    template <class Predicate>
    [[nodiscard]] Area box(const Area& area, const Predicate& wanted) const {
        Area found{area.right, area.bottom, area.left, area.top};
        for (int y = area.top; y < area.bottom; ++y) {
            for (int x = area.left; x < area.right; ++x) {
                if (!wanted(at(x, y))) continue;
                found = {std::min(found.left, x), std::min(found.top, y), std::max(found.right, x + 1),
                         std::max(found.bottom, y + 1)};
            }
        }
        return found;
    }

    [[nodiscard]] Area header() const { return {0, 0, page.right, map.top}; }
    [[nodiscard]] Area footer() const { return {0, map.bottom, page.right, page.bottom}; }
    [[nodiscard]] Area ramp() const { return box(footer(), is_coloured); }

    [[nodiscard]] bool same_in(const Area& area, const Image& other) const {
        if (pixels_.size() != other.pixels_.size()) return false;
        for (int y = area.top; y < area.bottom; ++y) {
            for (int x = area.left; x < area.right; ++x) {
                if (at(x, y) != other.at(x, y)) return false;
            }
        }
        return true;
    }

    Area page;
    Area map;

private:
    std::vector<Colour> pixels_;
};

}  // namespace pointcl::test
