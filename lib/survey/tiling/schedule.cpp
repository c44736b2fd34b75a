#include "survey/tiling/schedule.hpp"

#include <map>
#include <numeric>

namespace pointcl::survey {
namespace {

double plan_area(const Box& box) {
    return is_empty(box) ? 0 : side(box, 0) * side(box, 1);
}

bool overlap_widely(const Box& one, const Box& other) {
    return 4 * plan_area(intersection(column_of(one), other)) > std::max(plan_area(one), plan_area(other));
}

}  // namespace

Schedule::Schedule(const Run& run, const Catalog& catalog, const std::vector<Input*>& pending,
                   bool as_one_group)
    : catalog_(catalog), ranks_(run.inputs.size()), last_use_(run.inputs.size()) {
    std::iota(ranks_.begin(), ranks_.end(), 0);
    for (std::size_t later = 0; later < pending.size(); ++later) {
        for (std::size_t earlier = 0; earlier < later; ++earlier) {
            const Input &one = *pending[earlier], &other = *pending[later];
            const auto [low, high] = std::minmax({rank(one), rank(other)});
            if (low != high && (as_one_group || overlap_widely(catalog.box(one), catalog.box(other)))) {
                std::ranges::replace(ranks_, high, low);
            }
        }
    }
    std::map<std::size_t, std::vector<Input*>> by_rank;
    for (Input* input : pending) by_rank[rank(*input)].push_back(input);
    for (auto& entry : by_rank) {
        groups_.push_back(std::move(entry.second));
        for (const Input* input : needs(size() - 1)) last_use_[input->number] = size() - 1;
    }
}

std::vector<const Input*> Schedule::needs(std::size_t group) const {
    std::vector<const Input*> needed(groups_[group].begin(), groups_[group].end());
    Box box = no_box;
    for (const Input* input : needed) grow(box, catalog_.box(*input));
    if (is_empty(box)) return needed;
    std::vector<const Input*> near =
        catalog_.inputs_in(column_of(padded(box, 0.02 * std::sqrt(plan_area(box)))));
    std::erase_if(near, [](const Input* input) { return !input->is_searched; });
    // More than this means a stray point, whose box says nothing.
    if (near.size() <= 16 * needed.size()) needed.insert(needed.end(), near.begin(), near.end());
    return needed;
}

}  // namespace pointcl::survey
