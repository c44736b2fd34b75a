#pragma once

#include <pointcl/batch.hpp>
#include <pointcl/gemm.hpp>
#include <pointcl/index.hpp>
#include <pointcl/knn.hpp>

/// Operations on features: float32 [N, C], a row for each point. See docs/networks.md.
namespace pointcl {

inline constexpr int max_feature_k = 256;

struct FeatureKnnOptions {
    int k = 20;       ///< From 1 to max_feature_k.
    Offsets offsets;  ///< Without any, the rows are one cloud.
    /// `brute` takes the difference of every pair. The others first sift the pairs by a matrix product.
    SearchMethod method = SearchMethod::automatic;
    GemmBackend backend = GemmBackend::automatic;
};

/// The nearest other rows of each row's cloud. A row that holds NaN or infinity is an invalid point.
POINTCL_API Neighbors feature_knn(const Array& features, const FeatureKnnOptions& options = {});

/// float32 [M, k, C]: the rows that int32 [M, k] indices name. An index that names no row gives zeros.
POINTCL_API Array group(const Array& features, const Array& indices);

/// float32 [M, C]: each query's neighbours, blended as in PointNet++, by 1 / (distance^2 + 1e-8). A query
/// without any gets NaN.
POINTCL_API Array interpolate(const Array& features, const Neighbors& neighbors);

/// int32 [M, k] indices with each row ascending and -1 last, so that gathering reads memory in order.
POINTCL_API Array sort_neighbors(const Array& indices);

}  // namespace pointcl
