#include "offload/track/tracker.hpp"

#include <algorithm>

namespace pointcl::offload {
namespace {

/// After this much motion a scene looks too different, and the newest frame becomes the reference.
constexpr double longest_match = 4;

Box upright_around(Flat centre, Flat turn, double length, double width, double low, double high) {
    const double cos = std::abs(turn.real()), sin = std::abs(turn.imag());
    const double x = (cos * length + sin * width) / 2, y = (sin * length + cos * width) / 2;
    return {{centre.real() - x, centre.imag() - y, low}, {centre.real() + x, centre.imag() + y, high}};
}

/// That of the nearest box of the class, among those followed to the newest frame.
Flat velocity_of(const Detection& box, const Rigid& motion, double frames,
                 const std::vector<FollowedBox>& earlier) {
    Flat velocity;
    double least = std::max(box.size[0] / 2, 0.5);
    for (const FollowedBox& other : earlier) {
        const Flat then = flat(other.now().centre) - other.velocity() * frames;
        const double distance = std::abs(then - motion(flat(box.centre)));
        if (other.now().name == box.name && distance < least)
            std::tie(least, velocity) = std::pair{distance, other.velocity()};
    }
    return velocity;
}

}  // namespace

void Tracker::adopt(std::uint64_t frame, const Findings& findings) {
    start_from(kept_.at(frame), findings, std::exchange(boxes_, {}));
}

void Tracker::start_from(const View& view, const Findings& findings,
                         const std::vector<FollowedBox>& earlier) {
    reference_ = view;
    followed_ = view.number;
    regions_ = findings.regions;
    const auto age = static_cast<double>(newest_ - view.number);
    for (const Detection& box : findings.boxes)
        boxes_.emplace_back(box, *view.sketch, velocity_of(box, view.motion, age, earlier));
}

void Tracker::observe(std::uint64_t number, const Frame& frame) {
    const std::shared_ptr<const Sketch> last = canvas_.sketch();
    canvas_.draw(frame);
    newest_ = number;
    last_step_ = find_motion(*last, canvas_, last_step_);
    for (auto& [kept, view] : kept_) view.motion = last_step_ * view.motion;
    if (!reference_) return;
    Rigid& motion = reference_->motion;
    motion = reference_->sketch == last ? last_step_
                                        : refine_motion(*reference_->sketch, canvas_, last_step_ * motion);
    if (const auto same = kept_.find(reference_->number); same != kept_.end()) same->second.motion = motion;
}

void Tracker::keep() {
    kept_[newest_] = {newest_, canvas_.sketch()};
}

void Tracker::forget_all_but(const std::vector<std::uint64_t>& awaited) {
    const std::uint64_t last = kept_.empty() ? 0 : kept_.rbegin()->first;
    std::erase_if(kept_, [&](const auto& kept) {
        return kept.first != last && std::ranges::count(awaited, kept.first) == 0;
    });
}

std::vector<Detection> Tracker::follow_boxes() {
    if (!reference_) return {};
    const Sketch& from = *reference_->sketch;
    const Rise rise(from, *canvas_.sketch(), reference_->motion);
    double farthest = change_since(from, canvas_, reference_->motion, 0).motion;
    std::vector<Detection> boxes;
    for (FollowedBox& box : boxes_) {
        box.follow(from, canvas_, reference_->motion, rise, static_cast<double>(newest_ - followed_));
        farthest = std::max(farthest, std::abs(box.shift()));
        boxes.push_back(box.now());
    }
    followed_ = newest_;
    if (farthest > longest_match) {
        // What has left the sketch cannot be followed.
        std::erase_if(boxes, [&](const Detection& box) {
            const Flat local = flat(box.centre) - flat(canvas_.sketch()->corner);
            return Canvas::cell_at(static_cast<float>(local.real()), static_cast<float>(local.imag())) < 0;
        });
        start_from({newest_, canvas_.sketch()}, {boxes, moved_regions()}, std::exchange(boxes_, {}));
    }
    return boxes;
}

std::vector<Box> Tracker::moved_regions() const {
    std::vector<Box> moved;
    const Rigid& motion = reference_->motion;
    for (const auto& [low, high] : regions_) {
        const Flat centre = motion((flat(low) + flat(high)) / 2.0);
        moved.push_back(upright_around(centre, 1, high[0] - low[0], high[1] - low[1], low[2], high[2]));
    }
    return moved;
}

std::vector<Box> Tracker::regions() const {
    if (!reference_) return {};
    std::vector<Box> regions = moved_regions();
    for (const FollowedBox& followed : boxes_) {
        const Detection box = followed.expected(reference_->motion, static_cast<double>(newest_ - followed_));
        regions.push_back(upright_around(flat(box.centre), std::polar(1.0, box.yaw), box.size[0], box.size[1],
                                         box.centre[2] - box.size[2] / 2, box.centre[2] + box.size[2] / 2));
    }
    return regions;
}

std::optional<Change> Tracker::change(double enough_motion) const {
    if (kept_.empty()) return {};
    const View& last = kept_.rbegin()->second;
    return change_since(*last.sketch, canvas_, last.motion, enough_motion);
}

}  // namespace pointcl::offload
