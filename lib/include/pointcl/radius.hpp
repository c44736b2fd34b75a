#pragma once

#include <utility>

#include <pointcl/array.hpp>
#include <pointcl/export.hpp>
#include <pointcl/index.hpp>

/// A radius is inclusive, and is widened by the rounding of the coordinates so that a point exactly on the
/// sphere is always found. Without separate queries, a point is not its own neighbour.
namespace pointcl {

/// Query i's neighbours are at [offsets[i], offsets[i + 1]), nearest first.
class NeighborLists {
public:
    NeighborLists(Array offsets, Array indices, Array distances)
        : offsets_(std::move(offsets)), indices_(std::move(indices)), distances_(std::move(distances)) {}

    [[nodiscard]] const Array& offsets() const { return offsets_; }      ///< int64 [N + 1]
    [[nodiscard]] const Array& indices() const { return indices_; }      ///< int32
    [[nodiscard]] const Array& distances() const { return distances_; }  ///< float32, not squared

private:
    Array offsets_;
    Array indices_;
    Array distances_;
};

/// All neighbours within the radius. For at most k of them, use knn with KnnOptions::radius.
POINTCL_API NeighborLists radius_search(const Index& index, double radius);
POINTCL_API NeighborLists radius_search(const Index& index, const PointView& queries, double radius);
POINTCL_API NeighborLists radius_search(const Index& index, const Points& queries, double radius);

/// How many neighbours lie within the radius, as int64 [N]; 0 for an invalid query.
POINTCL_API Array radius_count(const Index& index, double radius);
POINTCL_API Array radius_count(const Index& index, const PointView& queries, double radius);
POINTCL_API Array radius_count(const Index& index, const Points& queries, double radius);

}  // namespace pointcl
