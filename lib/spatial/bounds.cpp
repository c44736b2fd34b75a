#include "spatial/bounds.hpp"

#include <algorithm>

namespace pointcl {

double Bounds::side() const {
    double longest = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) longest = std::max(longest, double{high[axis]} - low[axis]);
    return longest;
}

std::vector<Bounds> find_bounds(Runtime& runtime, const Buffer& points, const Buffer& order,
                                const std::vector<Range>& ranges) {
    const auto length = static_cast<std::uint32_t>(runtime.tuning().run_length);
    std::vector<Range> pieces;
    std::vector<std::size_t> owners;
    for (std::size_t i = 0; i < ranges.size(); ++i) {
        for (std::uint32_t done = 0; done < ranges[i].count; done += length) {
            pieces.push_back({ranges[i].first + done, std::min(length, ranges[i].count - done)});
            owners.push_back(i);
        }
    }
    std::vector<Bounds> bounds(ranges.size());
    if (pieces.empty()) return bounds;

    using PieceBounds = std::array<float, 8>;
    const Buffer output = runtime.allocate(pieces.size() * sizeof(PieceBounds));
    runtime.launch(runtime.kernel(index_program(), "piece_bounds", runtime.tuning().search_group),
                   pieces.size(),
                   {points, order, order.bytes() > 0, runtime.upload(pieces), pieces.size(), output});
    const auto found = runtime.download<PieceBounds>(output, pieces.size());
    for (std::size_t i = 0; i < pieces.size(); ++i) {
        Bounds& whole = bounds[owners[i]];
        for (std::size_t axis = 0; axis < 3; ++axis) {
            whole.low[axis] = std::min(whole.low[axis], found[i][axis]);
            whole.high[axis] = std::max(whole.high[axis], found[i][4 + axis]);
        }
        whole.valid += static_cast<std::size_t>(found[i][7]);
    }
    return bounds;
}

}  // namespace pointcl
