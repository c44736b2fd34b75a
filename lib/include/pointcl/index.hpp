#pragma once

#include <cstddef>
#include <memory>

#include <pointcl/array.hpp>
#include <pointcl/context.hpp>
#include <pointcl/export.hpp>
#include <pointcl/point_view.hpp>
#include <pointcl/points.hpp>

namespace pointcl {

/// How a search finds its answer. All are exact.
enum class SearchMethod {
    automatic,
    brute,        ///< Every point against every query.
    partitioned,  ///< Through a tree that adapts to the data.
};

/// A search structure over fewer than 2^31 points, with its own copy of them. Copies share it.
class POINTCL_API Index {
public:
    Index(const Context& context, const PointView& points);
    explicit Index(const Points& points);

    [[nodiscard]] std::size_t size() const;
    [[nodiscard]] std::size_t valid_points() const;
    [[nodiscard]] const Vector3& origin() const;

private:
    friend detail::Access;
    struct Impl;
    explicit Index(std::shared_ptr<const Impl> impl) : impl_(std::move(impl)) {}
    std::shared_ptr<const Impl> impl_;
};

/// How many valid points coincide with an earlier one.
POINTCL_API std::size_t count_duplicates(const Index& index);

/// uint8 [N]: 1 for each of those points.
POINTCL_API Array mark_duplicates(const Index& index);

}  // namespace pointcl
