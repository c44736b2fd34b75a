#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "offload/findings.hpp"
#include "offload/track/followed_box.hpp"

namespace pointcl::offload {

/// Carries the findings of an earlier frame to the newest one.
class Tracker {
public:
    /// The findings of a frame that was kept. They take effect with the next frame.
    void adopt(std::uint64_t frame, const Findings& findings);
    /// Takes the next frame, and finds how the scene has moved.
    void observe(std::uint64_t number, const Frame& frame);
    /// Notes that the newest frame was sent.
    void keep();
    /// The last frame that was kept stays too.
    void forget_all_but(const std::vector<std::uint64_t>& awaited);
    /// Follows the boxes, once for each frame.
    std::vector<Detection> follow_boxes();

    /// The regions, and the boxes where they are expected.
    [[nodiscard]] std::vector<Box> regions() const;
    /// Since the last frame that was kept, if any was.
    [[nodiscard]] std::optional<Change> change(double enough_motion) const;

private:
    struct View {
        std::uint64_t number = 0;
        std::shared_ptr<const Sketch> sketch;
        Rigid motion;  ///< From it to the newest frame.
    };

    void start_from(const View& view, const Findings& findings, const std::vector<FollowedBox>& earlier);
    [[nodiscard]] std::vector<Box> moved_regions() const;

    Canvas canvas_;
    std::uint64_t newest_ = 0;
    Rigid last_step_;
    std::map<std::uint64_t, View> kept_;

    std::optional<View> reference_;
    std::vector<FollowedBox> boxes_;
    std::vector<Box> regions_;  ///< In the reference.
    std::uint64_t followed_ = 0;
};

}  // namespace pointcl::offload
