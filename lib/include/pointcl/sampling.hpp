#pragma once

#include <cstddef>

#include <pointcl/batch.hpp>
#include <pointcl/index.hpp>
#include <pointcl/knn.hpp>

/// The exact sampling and searches of point networks. See docs/sampling.md.
namespace pointcl {

struct FarthestPointOptions {
    std::size_t first = 0;  ///< Where each cloud starts: at its first valid point from this one on.
    /// `brute` visits every point for every sample; `partitioned` skips the buckets that it cannot change.
    SearchMethod method = SearchMethod::automatic;
};

/// int32 [clouds, count]: rows in the order picked, each the farthest from those before it. A tie goes to the
/// lowest row. No row is picked twice, so a cloud that runs out of valid points ends in -1.
POINTCL_API Array farthest_point_sample(const Batch& batch, std::size_t count,
                                        const FarthestPointOptions& options = {});

struct BallOptions {
    double radius = 0.2;
    int k = 32;  ///< From 1 to max_k.
    SearchMethod method = SearchMethod::automatic;
};

/// int32 [centres, k], by the rule of PointNet++: the k lowest rows of the centre's cloud within the radius,
/// ascending. Spare slots repeat the first, and an empty ball is all -1.
POINTCL_API Array ball_query(const Batch& batch, const Batch& centres, const BallOptions& options = {});

/// The nearest points of each query's own cloud. It builds no Index, and is meant for many small clouds.
POINTCL_API Neighbors knn(const Batch& batch, const Batch& queries, const KnnOptions& options = {});

}  // namespace pointcl
