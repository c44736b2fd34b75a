#pragma once

#include <string>
#include <vector>

#include <pointcl/replay.hpp>

#include "survey/replay/ranked_points.hpp"

namespace pointcl::survey {

/// The frames that a replay keeps, within its bounds.
class Reel {
public:
    /// Of a kept frame and those up to the next, so that the timeline misses nothing.
    struct Span {
        std::uint64_t frames = 0;
        std::uint64_t sent = 0;
        std::uint64_t stale = 0;

        void add(const Span& other) { frames += other.frames, sent += other.sent, stale += other.stale; }
    };

    struct Frame {
        RankedPoints points;
        std::string facts;  ///< Members of a JSON object.
        Span span;
    };

    explicit Reel(std::size_t max_points) : max_points_(max_points), quota_(max_points) {}

    void add(const PointView& points, const ReplayFrame& frame);

    [[nodiscard]] const std::vector<Frame>& frames() const { return frames_; }
    /// The frames whose numbers are multiples of this are kept.
    [[nodiscard]] std::uint64_t every() const { return every_; }
    [[nodiscard]] std::size_t points() const { return points_; }

private:
    void thin_or_drop();
    void drop_every_other();

    std::size_t max_points_;
    std::size_t quota_;             ///< The points of a frame.
    std::size_t within_quota_ = 0;  ///< So many frames, from the first, are known to be.
    std::uint64_t every_ = 1;
    std::uint64_t added_ = 0;
    std::size_t points_ = 0;
    std::size_t fact_bytes_ = 0;
    std::vector<Frame> frames_;
    RankedPoints::Scratch scratch_;
};

}  // namespace pointcl::survey
