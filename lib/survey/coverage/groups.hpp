#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <vector>

namespace pointcl::survey {

/// Items 0 to n - 1, joined into groups. A group is known by its lowest item.
class Groups {
public:
    explicit Groups(std::size_t items) : parents_(items) { std::iota(parents_.begin(), parents_.end(), 0); }

    std::size_t of(std::size_t item) {
        while (parents_[item] != item) item = parents_[item] = parents_[parents_[item]];
        return item;
    }

    void join(std::size_t one, std::size_t other) {
        one = of(one), other = of(other);
        parents_[std::max(one, other)] = std::min(one, other);
    }

private:
    std::vector<std::size_t> parents_;
};

}  // namespace pointcl::survey
