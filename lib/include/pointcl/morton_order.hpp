#pragma once

#include <cstddef>
#include <memory>

#include <pointcl/batch.hpp>
#include <pointcl/knn.hpp>
#include <pointcl/sampling.hpp>

/// Approximate sampling and searches along a Morton curve, after EdgePC. See docs/sampling.md.
namespace pointcl {

struct MortonOrderOptions {
    /// Also sorts on a second, shifted grid, whose seams lie elsewhere. A window then covers both orders.
    bool shifted = false;
};

/// Each cloud's valid points, sorted by Morton code on a grid of its own. Copies share it.
class POINTCL_API MortonOrder {
public:
    explicit MortonOrder(const Batch& batch, const MortonOrderOptions& options = {});

private:
    friend detail::Access;
    struct Impl;
    std::shared_ptr<const Impl> impl_;
};

/// int32 [clouds, count]: rows at even steps along the curve. A cloud that runs out of them ends in -1.
POINTCL_API Array morton_sample(const MortonOrder& order, std::size_t count);

/// For each point, the 3 nearest of the 4 samples around it on the curve. Indices count the values of
/// morton_sample(order, count).
POINTCL_API Neighbors morton_upsample(const MortonOrder& order, std::size_t count);

/// Each point's nearest among the `window` others around it on the curve. A window is at least k wide.
POINTCL_API Neighbors window_knn(const MortonOrder& order, std::size_t window,
                                 const KnnOptions& options = {});

/// ball_query among each centre and the `window` others around it. The centres are int32 [clouds, n] rows.
POINTCL_API Array window_ball_query(const MortonOrder& order, const Array& centres, std::size_t window,
                                    const BallOptions& options = {});

}  // namespace pointcl
