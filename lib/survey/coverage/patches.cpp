#include "survey/coverage/patches.hpp"

#include <algorithm>
#include <map>

#include "survey/coverage/groups.hpp"

namespace pointcl::survey {
namespace {

using Key = Patches::Key;
using Lookup = std::unordered_map<Key, std::size_t, Patches::KeyHash>;

constexpr std::int64_t no_height = INT64_MIN / 2;

/// A voxel that is mostly thin, or a column of the plan that was not scanned.
struct Part {
    Key key;
    double area = 0;
    Box box = no_box;
    double spacing = 0;

    [[nodiscard]] Vector3 middle() const {
        return {(box.min[0] + box.max[0]) / 2, (box.min[1] + box.max[1]) / 2, (box.min[2] + box.max[2]) / 2};
    }
};

Key shifted(const Key& key, int shift) {
    return {key[0] >> shift, key[1] >> shift, key[2] >> shift};
}

void join_around(const Key& key, std::size_t part, const Lookup& others, Groups& groups) {
    for (int i = 0; i < 27; ++i) {
        const auto found = others.find({key[0] + i % 3 - 1, key[1] + i / 3 % 3 - 1, key[2] + i / 9 - 1});
        if (found != others.end()) groups.join(part, found->second);
    }
}

/// Joins parts that touch. Points farther apart than a voxel's side touch in larger voxels.
void join_neighbours(const std::vector<Part>& parts, double side, Groups& groups) {
    for (int shift = 0;; ++shift) {
        Lookup seen;
        for (std::size_t i = 0; i < parts.size(); ++i) {
            if (shift > 0 && parts[i].spacing <= std::ldexp(side, shift - 2)) continue;
            const auto [found, is_new] = seen.try_emplace(shifted(parts[i].key, shift), i);
            is_new ? join_around(found->first, i, seen, groups) : groups.join(i, found->second);
        }
        if (seen.empty()) return;
    }
}

Place place_of(const std::vector<const Part*>& parts) {
    Place place{.box = no_box};
    Vector3 sum{}, weight{};
    for (const Part* part : parts) {
        place.area += part->area;
        for (std::size_t axis = 0; axis < (part->key[2] == no_height ? 2 : 3); ++axis) {
            place.box.min[axis] = std::min(place.box.min[axis], part->box.min[axis]);
            place.box.max[axis] = std::max(place.box.max[axis], part->box.max[axis]);
            sum[axis] += part->area * part->middle()[axis];
            weight[axis] += part->area;
        }
    }
    if (weight[2] == 0) place.box.min[2] = place.box.max[2] = NAN;
    const Vector3 mean{sum[0] / weight[0], sum[1] / weight[1], weight[2] > 0 ? sum[2] / weight[2] : NAN};
    const auto middle_of = [&](const Part* part) {
        Vector3 middle = part->middle();
        if (part->key[2] == no_height) middle[2] = mean[2];
        return middle;
    };
    place.centre = middle_of(std::ranges::min(parts, {}, [&](const Part* part) {
        const auto [x, y, z] = middle_of(part);
        return std::hypot(x - mean[0], y - mean[1], weight[2] > 0 ? z - mean[2] : 0);
    }));
    return place;
}

}  // namespace

void Patches::add(const Vector3& point, const Surface& surface) {
    const double per_side = 1 / side();
    const Key key{cell_of((point[0] - origin_[0]) * per_side), cell_of((point[1] - origin_[1]) * per_side),
                  cell_of(std::clamp(point[2] * per_side, -0x1p50, 0x1p50))};
    if (!last_ || key != last_key_) last_ = &patches_[last_key_ = key];
    last_->surface.add(surface);
    if (surface.thin == 0) return;
    grow(last_->thin_box, point);
    last_->widest = std::max(last_->widest, surface.thin);
}

void Patches::Patch::add(const Patch& other) {
    surface.add(other.surface);
    if (other.surface.thin > 0) grow(thin_box, other.thin_box);
    widest = std::max(widest, other.widest);
}

void Patches::coarsen() {
    cells_across_ *= 2;
    last_ = nullptr;
    for (const auto& [key, patch] : std::exchange(patches_, {})) patches_[shifted(key, 1)].add(patch);
}

Patches::Floors Patches::floors() const {
    Floors found;
    for (const auto& [key, patch] : patches_) {
        std::int64_t& floor = found.try_emplace({key[0], key[1], no_height}, key[2]).first->second;
        floor = std::min(floor, key[2]);
    }
    return found;
}

bool Patches::is_floor(const Key& key, const Floors& floors) {
    return key[2] <= floors.at({key[0], key[1], no_height}) + 1;  // the ground may cross between two voxels
}

double Patches::thin_area(bool upright) const {
    const Floors lowest = floors();
    double area = 0;
    for (const auto& [key, patch] : patches_)
        area += !upright && is_floor(key, lowest) ? patch.surface.thin_on_floor : patch.surface.thin;
    return area;
}

void Patches::find_places(const Query& query, Places& places) const {
    // Scattered thin points among dense ones make no place.
    std::vector<Part> parts;
    const Floors lowest = floors();
    for (const auto& [key, patch] : patches_) {
        const bool on_floor = !query.upright && is_floor(key, lowest);
        const double thin = on_floor ? patch.surface.thin_on_floor : patch.surface.thin;
        if (thin > patch.surface.met) parts.push_back({key, thin, patch.thin_box, std::sqrt(patch.widest)});
    }
    std::ranges::sort(parts, {}, &Part::key);
    Lookup thin_floors;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        const Key column{parts[i].key[0], parts[i].key[1], no_height};
        if (lowest.at(column) == parts[i].key[2]) thin_floors.emplace(column, i);
    }

    std::map<Key, Part> shadows;
    for (const auto& [cells, share] : query.unscanned) {
        const auto [y, begin, end] = cells;
        for (std::int64_t x = begin; x < end; ++x) {
            const Key column{x / cells_across_, y / cells_across_, no_height};
            Part& shadow = shadows.try_emplace(column, column).first->second;
            shadow.area += share * query.area_of_cell;
            for (const std::int64_t corner : {0, 1}) {
                grow(shadow.box, Vector3{origin_[0] + static_cast<double>(x + corner) * cell_,
                                         origin_[1] + static_cast<double>(y + corner) * cell_, 0});
            }
        }
    }
    const std::size_t first_shadow = parts.size();
    const double third = query.area_of_cell * std::pow(cells_across_, 2) / 3;
    for (const auto& [column, shadow] : shadows) {
        if (shadow.area >= third || !lowest.contains(column) || thin_floors.contains(column))
            parts.push_back(shadow);
    }

    Groups groups(parts.size());
    join_neighbours(parts, side(), groups);
    for (std::size_t i = first_shadow; i < parts.size(); ++i)
        join_around(parts[i].key, i, thin_floors, groups);

    std::map<std::size_t, std::vector<const Part*>> clusters;
    for (std::size_t i = 0; i < parts.size(); ++i) clusters[groups.of(i)].push_back(&parts[i]);
    for (const auto& [first, members] : clusters) {
        Place place = place_of(members);
        if (!reaches(place.area, query.least_area)) continue;
        place.region = query.region;
        CellSet outline(origin_, side());
        for (const Part* part : members) outline.add(CellRun{part->key[1], part->key[0], part->key[0] + 1});
        places.add(std::move(place), std::move(outline));
    }
}

}  // namespace pointcl::survey
