#include "survey/replay/reel.hpp"

#include <algorithm>

#include "survey/replay/facts.hpp"

namespace pointcl::survey {
namespace {

constexpr std::size_t most_frames = 2000;
constexpr std::size_t most_fact_bytes = 4'000'000;
/// With fewer points a street cannot be made out, so frames go instead.
constexpr std::size_t legible_points = 3000;
/// Unless the budget is so small that too few frames would be left.
constexpr std::size_t fewest_frames = 16;

}  // namespace

void Reel::add(const PointView& points, const ReplayFrame& frame) {
    const Span own{1, frame.bytes > 0, frame.stale};
    if (added_ % every_ == 0) {
        std::vector<Detection> boxes = valid_boxes(frame.boxes);
        if (frame.truth) std::ranges::move(valid_boxes(*frame.truth), std::back_inserter(boxes));
        frames_.push_back({RankedPoints(points, boxes, quota_, scratch_), facts_json(added_, frame), own});
        points_ += frames_.back().points.size();
        fact_bytes_ += frames_.back().facts.size();
    } else {
        frames_.back().span.add(own);
    }
    ++added_;
    while (frames_.size() > most_frames || (fact_bytes_ > most_fact_bytes && frames_.size() > 1))
        drop_every_other();
    while (points_ > max_points_) thin_or_drop();
}

/// One frame at a time, so that no call of `add` pays for the whole reel.
void Reel::thin_or_drop() {
    const std::size_t least_quota = std::min(legible_points, max_points_ / fewest_frames);
    if (within_quota_ < frames_.size()) {
        RankedPoints& points = frames_[within_quota_++].points;
        if (points.size() <= quota_) return;
        points_ -= points.size() - quota_;
        points.thin_to(quota_);
    } else if (quota_ > least_quota) {
        quota_ = std::max(least_quota, quota_ * 4 / 5);
        within_quota_ = 0;
    } else {
        drop_every_other();
    }
}

void Reel::drop_every_other() {
    std::vector<Frame> kept;
    for (std::size_t i = 0; i < frames_.size(); ++i) {
        Frame& frame = frames_[i];
        if (i % 2 == 0) {
            kept.push_back(std::move(frame));
            continue;
        }
        kept.back().span.add(frame.span);
        points_ -= frame.points.size();
        fact_bytes_ -= frame.facts.size();
    }
    frames_ = std::move(kept);
    every_ *= 2;
    within_quota_ /= 2;
}

}  // namespace pointcl::survey
