#include "survey/coverage/places.hpp"

#include <algorithm>

namespace pointcl::survey {

void Places::add(Place place, CellSet outline) {
    ++count_;
    area_ += place.area;
    outline.limit_to(runs_each_);
    runs_ += outline.run_count();
    found_.push_back({std::move(place), std::move(outline)});
    if (found_.size() > most_ + most_ / 4 + 64) keep_largest();
    constexpr std::size_t plainest = 4;
    while (runs_ > room_ && runs_each_ > plainest) {
        runs_each_ = std::min<std::size_t>(runs_each_, 4096) / 2;
        keep_largest();
    }
}

void Places::keep_largest() {
    std::ranges::stable_sort(found_, std::greater(), [](const Found& found) { return found.place.area; });
    found_.resize(std::min(found_.size(), most_));
    runs_ = 0;
    for (Found& found : found_) {
        if (found.outline.run_count() > runs_each_) found.outline.limit_to(runs_each_);
        runs_ += found.outline.run_count();
    }
}

void Places::move_to(Judgement& judgement) {
    keep_largest();
    judgement.coverage.void_count = count_;
    judgement.coverage.total_void_area = area_;
    for (auto& [place, outline] : found_) {
        for (Vector3* position : {&place.centre, &place.box.min, &place.box.max}) {
            for (std::size_t axis = 0; axis < 3; ++axis)
                (*position)[axis] = coordinate_of((*position)[axis], judgement.units.scale[axis]);
        }
        judgement.coverage.voids.push_back(std::move(place));
        judgement.outlines.push_back(std::move(outline));
    }
    found_ = {};
}

}  // namespace pointcl::survey
