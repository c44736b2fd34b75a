#pragma once

#include <vector>

#include <pointcl/detection.hpp>

#include "offload/track/scene_motion.hpp"

namespace pointcl::offload {

/// A box of an earlier frame, with that frame's marks inside it.
class FollowedBox {
public:
    /// Its velocity is its own, beside the scene's, in metres a frame.
    FollowedBox(const Detection& box, const Sketch& sketch, Flat velocity);

    /// Finds it on the canvas, `frames` after it was last followed.
    void follow(const Sketch& from, const Canvas& canvas, const Rigid& scene, const Rise& rise,
                double frames);

    /// Where it would be then, if it kept its velocity.
    [[nodiscard]] Detection expected(const Rigid& scene, double frames) const {
        return placed(scene, expected_shift(frames));
    }
    [[nodiscard]] const Detection& now() const { return now_; }
    [[nodiscard]] Flat velocity() const { return velocity_; }
    /// How far it has moved by itself.
    [[nodiscard]] Flat shift() const { return shift_; }

private:
    [[nodiscard]] Flat expected_shift(double frames) const { return shift_ + velocity_ * frames; }
    [[nodiscard]] Detection placed(const Rigid& scene, Flat shift) const;
    [[nodiscard]] Flat own_shift(const Sketch& from, const Canvas& canvas, const Rigid& scene,
                                 double frames) const;

    Detection then_;
    Detection now_;
    std::vector<Mark> marks_;
    Flat shift_ = 0;
    Flat velocity_;
};

}  // namespace pointcl::offload
