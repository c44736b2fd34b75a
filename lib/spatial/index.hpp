#pragma once

#include <string_view>

#include <pointcl/index.hpp>

#include "runtime/runtime.hpp"

/// The layout of leaves and nodes is described in kernels/spatial/layout.cl.
namespace pointcl {

inline constexpr std::size_t leaf_points = 8;

/// Points in curve order.
struct Leaves {
    Buffer coordinates;
    Buffer rows;  ///< The caller's row of each position.
    std::size_t size = 0;
    std::size_t valid = 0;
};

struct Tree {
    Leaves leaves;
    Buffer nodes;
    Buffer level_starts;  ///< The first node of each level.
    std::size_t levels = 0;
};

struct Index::Impl {
    Context context;
    Vector3 origin;
    Tree tree;
    std::shared_ptr<Buffer> reach;  ///< See reach.hpp.
};

using IndexParts = detail::Access::Impl<Index>;

inline const IndexParts& parts_of(const Index& index) {
    return *detail::Access::impl(index);
}

Buffer allocate_leaves(Runtime& runtime, std::size_t points);

/// Sorts points into leaves, as offsets from `origin`.
Leaves sort_into_leaves(const Points& points, const Vector3& origin);

Tree build_tree(Runtime& runtime, const Leaves& leaves);

}  // namespace pointcl
