#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "offload/frame.hpp"
#include "offload/track/rigid.hpp"

namespace pointcl::offload {

/// A sketch is a square of cells around a frame's middle, in blocks of 8 x 8 cells.
inline constexpr float cell_size = 0.2F;
inline constexpr int sketch_cells = 800;
inline constexpr int block_cells = 8;
inline constexpr int sketch_blocks = sketch_cells / block_cells;
inline constexpr float block_size = block_cells * cell_size;

/// The points of a cell that lie a little above the ground. Lengths are metres from the sketch's corner.
struct Mark {
    float x = 0;
    float y = 0;
    float low = 0;  ///< Above the ground.
    float high = 0;
    /// A symmetric matrix: how firmly the mark holds each direction. A wall holds only its normal.
    float xx = 0;
    float xy = 0;
    float yy = 0;
    std::uint32_t points = 0;
    std::uint32_t block = 0;
    /// Its points lie above each other. The rings on a level surface travel with the scanner, so only these
    /// marks show motion.
    bool is_upright = false;
};

/// What the tracker keeps of a frame.
struct Sketch {
    Vector3 corner{};
    std::vector<Mark> marks;    ///< By block.
    std::vector<float> lowest;  ///< The least z of each block, or infinity.

    [[nodiscard]] Flat position(const Mark& mark) const { return flat(corner) + Flat(mark.x, mark.y); }
};

/// Calls `visit` with the marks of each block in turn.
template <class Visit>
void for_each_block(std::span<const Mark> marks, const Visit& visit) {
    for (std::size_t first = 0, end = 0; first < marks.size(); first = end) {
        while (end < marks.size() && marks[end].block == marks[first].block) ++end;
        visit(marks.subspan(first, end - first));
    }
}

/// The newest frame's sketch, with the images in which others are looked up.
class Canvas {
public:
    /// Marks keep this many cells from the edge, so their surroundings need no checks.
    static constexpr int margin = 3;
    static constexpr int full_nearness = 8;

    Canvas();

    void draw(const Frame& frame);

    [[nodiscard]] const std::shared_ptr<const Sketch>& sketch() const { return sketch_; }

    /// The cell's number, or -1 within `clearance` cells of the edge.
    static int cell_at(float x, float y, int clearance = margin) {
        const float row = x * (1 / cell_size), column = y * (1 / cell_size);
        const auto least = static_cast<float>(clearance), end = static_cast<float>(sketch_cells - clearance);
        if (!(row >= least && row < end && column >= least && column < end)) return -1;
        return static_cast<int>(row) * sketch_cells + static_cast<int>(column);
    }

    [[nodiscard]] const Mark* mark_in(int cell) const {
        const std::uint32_t number = numbers_[static_cast<std::size_t>(cell)];
        return number ? &sketch_->marks[number - 1] : nullptr;
    }
    /// How near each cell from this one on is to an upright mark.
    [[nodiscard]] const std::uint8_t* nearness(int cell) const {
        return &nearness_[static_cast<std::size_t>(cell)];
    }

private:
    void erase();
    void gather(const Frame& frame, Sketch& sketch);
    void weigh(Mark& mark, int cell) const;

    std::shared_ptr<const Sketch> sketch_;
    std::vector<int> cells_;              ///< Of the marks.
    std::vector<std::uint32_t> numbers_;  ///< For each cell, its mark from 1, or 0.
    std::vector<std::uint8_t> nearness_;
};

}  // namespace pointcl::offload
