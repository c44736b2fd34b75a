#pragma once

#include "survey/tiling/catalog.hpp"

namespace pointcl::survey {

/// The order of work: groups of inputs that are computed together, and then written.
class Schedule {
public:
    /// Unless all must be one group, only inputs that overlap widely share one, since apart each would search
    /// the other's points too.
    Schedule(const Run& run, const Catalog& catalog, const std::vector<Input*>& pending, bool as_one_group);

    [[nodiscard]] std::size_t size() const { return groups_.size(); }
    [[nodiscard]] const std::vector<Input*>& group(std::size_t number) const { return groups_[number]; }

    /// The group's inputs, and those that it is likely to need as neighbours.
    [[nodiscard]] std::vector<const Input*> needs(std::size_t group) const;
    [[nodiscard]] bool is_needed_after(const Input& input, std::size_t group) const {
        return last_use_[input.number] > group;
    }

    /// The number of the first input in an input's group.
    [[nodiscard]] std::size_t rank(const Input& input) const { return ranks_[input.number]; }

private:
    const Catalog& catalog_;
    std::vector<std::size_t> ranks_;
    std::vector<std::vector<Input*>> groups_;
    std::vector<std::size_t> last_use_;
};

}  // namespace pointcl::survey
