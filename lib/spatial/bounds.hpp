#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <vector>

#include "runtime/runtime.hpp"

namespace pointcl {

/// All the kernels that build an index, in one program, since each program costs start-up time.
inline Program index_program() {
    return {"spatial/index.cl"};
}

struct Range {
    std::uint32_t first = 0;
    std::uint32_t count = 0;
};

/// The valid points of a range.
struct Bounds {
    static constexpr float far = std::numeric_limits<float>::infinity();
    std::array<float, 3> low{far, far, far};
    std::array<float, 3> high{-far, -far, -far};
    std::size_t valid = 0;

    /// The longest side; 0 without points.
    [[nodiscard]] double side() const;
};

/// The bounds of ranges of `order`, or of rows if `order` is empty.
std::vector<Bounds> find_bounds(Runtime& runtime, const Buffer& points, const Buffer& order,
                                const std::vector<Range>& ranges);

}  // namespace pointcl
