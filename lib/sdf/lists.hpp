#pragma once

#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace pointcl::sdf {

/// A list of values for each of some keys, end to end.
template <class Value>
class Lists {
public:
    /// `visit(add)` is called twice, and must call `add(key, value)` for the same pairs each time.
    template <class Visit>
    Lists(std::size_t keys, const Visit& visit) : starts_(keys + 2) {
        visit([&](std::size_t key, const Value&) { ++starts_[key + 2]; });
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
        values_.resize(starts_.back());
        visit([&](std::size_t key, const Value& value) { values_[starts_[key + 1]++] = value; });
    }

    [[nodiscard]] std::size_t size() const { return starts_.size() - 2; }

    std::span<Value> operator[](std::size_t key) {
        return {values_.data() + starts_[key], values_.data() + starts_[key + 1]};
    }

private:
    std::vector<std::uint32_t> starts_;
    std::vector<Value> values_;
};

}  // namespace pointcl::sdf
