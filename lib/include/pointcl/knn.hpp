#pragma once

#include <limits>
#include <utility>

#include <pointcl/array.hpp>
#include <pointcl/export.hpp>
#include <pointcl/index.hpp>

namespace pointcl {

inline constexpr int max_k = 1024;

struct KnnOptions {
    int k = 10;  ///< From 1 to max_k.
    SearchMethod method = SearchMethod::automatic;
    double radius = std::numeric_limits<double>::infinity();  ///< Leaves out what lies farther.
};

/// A row for each query, nearest first. Short rows end in -1 and infinity; an invalid query's row is all
/// -1 and NaN.
class Neighbors {
public:
    Neighbors(Array indices, Array distances)
        : indices_(std::move(indices)), distances_(std::move(distances)) {}

    [[nodiscard]] const Array& indices() const { return indices_; }      ///< int32 [N, k]
    [[nodiscard]] const Array& distances() const { return distances_; }  ///< float32 [N, k], not squared

private:
    Array indices_;
    Array distances_;
};

/// The nearest other points of each indexed point. Coincident points are neighbours.
POINTCL_API Neighbors knn(const Index& index, const KnnOptions& options = {});

/// The nearest indexed points of each query.
POINTCL_API Neighbors knn(const Index& index, const PointView& queries, const KnnOptions& options = {});
POINTCL_API Neighbors knn(const Index& index, const Points& queries, const KnnOptions& options = {});

}  // namespace pointcl
