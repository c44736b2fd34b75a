#pragma once

#include <cstddef>
#include <span>

#include "offload/track/sketch.hpp"

/// Finds the marks of an earlier sketch in the newest one.
namespace pointcl::offload {

/// How a block has moved beyond what was predicted. It is kept as a weight matrix and that matrix times the
/// vector, so a sum of blocks gives their weighted mean, in which a wall has no say along itself.
struct MotionVector {
    double xx = 0;
    double xy = 0;
    double yy = 0;
    Flat weighted = 0;
    double fit = 0;  ///< The sum over its marks, from 0 for a lost one to 1 for one that is in its place.

    MotionVector& operator+=(const MotionVector& other);
    [[nodiscard]] Flat vector() const;
};

/// Takes an earlier sketch's marks to where they are expected on the canvas.
class Prediction {
public:
    Prediction(const Sketch& from, const Rigid& motion, const Canvas& canvas);

    [[nodiscard]] std::array<float, 2> place(const Mark& mark) const {
        return {cos_ * mark.x - sin_ * mark.y + x_, sin_ * mark.x + cos_ * mark.y + y_};
    }

    /// From the nearest marks, so it reaches a cell or so.
    [[nodiscard]] MotionVector match(std::span<const Mark> block) const;

    struct Found {
        Flat shift = 0;
        double score = 0;  ///< From 0 to 1, less the penalty.
    };
    /// Tries every shift by whole cells up to `reach` metres along each axis. Each metre costs `penalty`.
    [[nodiscard]] Found search(std::span<const Mark> marks, double reach, double penalty) const;

private:
    const Canvas& canvas_;
    float cos_;
    float sin_;
    float x_;
    float y_;
};

/// About `most` of the upright marks, evenly.
std::vector<Mark> some_upright(std::span<const Mark> marks, std::size_t most);

}  // namespace pointcl::offload
