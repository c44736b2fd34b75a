#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <vector>

#include "survey/picture/inks.hpp"

namespace pointcl::survey {

/// An image of palette indices: a third of the bytes of RGB, and compressing them is most of the work.
class Canvas {
public:
    Canvas(int width, int height, Ink ink)
        : width_(width), height_(height), pixels_(static_cast<std::size_t>(width) * height, ink) {}

    [[nodiscard]] int width() const { return width_; }
    [[nodiscard]] int height() const { return height_; }
    [[nodiscard]] bool holds(int x, int y) const { return x >= 0 && x < width_ && y >= 0 && y < height_; }
    Ink& at(int x, int y) { return pixels_[static_cast<std::size_t>(y) * width_ + x]; }
    [[nodiscard]] Ink at(int x, int y) const { return pixels_[static_cast<std::size_t>(y) * width_ + x]; }

    /// What lies outside the canvas is left out.
    void fill(int left, int top, int width, int height, Ink ink);

    void write_png(const std::filesystem::path& path, const std::vector<Rgb>& colours) const;

private:
    int width_;
    int height_;
    std::vector<Ink> pixels_;
};

}  // namespace pointcl::survey
