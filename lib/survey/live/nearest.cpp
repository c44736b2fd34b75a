#include "survey/live/nearest.hpp"

namespace pointcl::survey::live {

void Straggler::measure(SitePoint& point) {
    if (nearest_.empty() || point.xyz != centre_) {
        centre_ = point.xyz;
        bound_ = infinity;
        nearest_.clear();
        search(tree_);
    }
    double sum = 0;
    std::size_t wanted = k_ + 1;  // with the point itself
    for (const Place& place : nearest_) {
        const std::size_t taken = std::min(wanted, place.copies);
        sum += static_cast<double>(taken) * std::sqrt(place.squared);
        wanted -= taken;
    }
    point.density = wanted > 0 ? NAN : static_cast<float>(1 / sum);
    point.reach = static_cast<float>(std::sqrt(bound_));
}

void Straggler::search(const Node& node) {
    if (is_point(node.box)) return offer(node.box.min, node.count);
    if (node.is_leaf()) {
        for (const SitePoint& point : node.points) offer(point.xyz, 1);
        return;
    }
    std::pair near{squared_gap(node.low->box, centre_), node.low.get()};
    std::pair far{squared_gap(node.high->box, centre_), node.high.get()};
    if (far.first < near.first) std::swap(near, far);
    if (near.first <= bound_) search(*near.second);
    if (far.first <= bound_) search(*far.second);
}

void Straggler::offer(const Vector3& xyz, std::size_t copies) {
    const double squared = squared_distance(xyz, centre_);
    if (squared > bound_) return;
    auto place = std::ranges::lower_bound(nearest_, squared, {}, &Place::squared);
    for (; place != nearest_.end() && place->squared == squared; ++place) {
        if (*place->xyz != xyz) continue;
        place->copies += copies;
        return;
    }
    nearest_.insert(place, {squared, &xyz, copies});
    if (nearest_.size() <= k_) return;
    nearest_.resize(k_ + 1);
    bound_ = nearest_.back().squared;
}

}  // namespace pointcl::survey::live
