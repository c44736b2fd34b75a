#pragma once

#include "offload/track/sketch.hpp"

/// The motion that most blocks share between an earlier sketch and the newest: the scanner's own, reversed.
namespace pointcl::offload {

/// `guess` is off by less than a cell.
Rigid refine_motion(const Sketch& from, const Canvas& canvas, const Rigid& guess);

/// `guess` may be off by 3 m and 12 degrees.
Rigid find_motion(const Sketch& from, const Canvas& canvas, const Rigid& guess);

/// How far the ground has risen, as a plane. It covers pitch and roll.
class Rise {
public:
    Rise(const Sketch& from, const Sketch& to, const Rigid& motion);

    /// At a position in the later sketch.
    [[nodiscard]] double at(Flat position) const;

private:
    Flat middle_;
    Vector3 plane_{};
};

struct Change {
    double motion = 0;           ///< The mean length of the marks' motion.
    std::size_t new_blocks = 0;  ///< Those in which something has come or gone.
};

/// It stops counting blocks once the motion is `enough`.
Change change_since(const Sketch& from, const Canvas& canvas, const Rigid& motion, double enough);

}  // namespace pointcl::offload
