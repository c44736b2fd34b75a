#pragma once

#include <array>
#include <cmath>

#include "survey/job/run.hpp"

namespace pointcl::survey {

/// The percentiles of results, or the count of flags, in bounded memory.
class Summary {
public:
    void add(const Field& results);

    /// If `all` holds every value that was added, the percentiles are exact.
    void fill(Run& run, const Field* all = nullptr) const;

private:
    /// A value's sign and exponent pick a page of counts.
    static constexpr unsigned page_bits = 11, dropped_bits = 23 - page_bits;

    std::array<std::vector<std::uint64_t>, 512> pages_;
    std::uint64_t finite_ = 0;
    std::uint64_t infinite_ = 0;
    std::uint64_t flagged_ = 0;
    float least_ = INFINITY;
    float greatest_ = -INFINITY;
};

}  // namespace pointcl::survey
