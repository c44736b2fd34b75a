#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <pointcl/array.hpp>
#include <pointcl/export.hpp>
#include <pointcl/points.hpp>

namespace pointcl {

/// Clouds laid end to end: cloud i is the rows from offsets[i] up to offsets[i + 1].
using Offsets = std::vector<std::int64_t>;

/// Clouds that an operation treats apart, in shared launches. Indices count the rows of the whole batch.
class POINTCL_API Batch {
public:
    /// The offsets ascend from 0 to the number of points. Without any, the points are one cloud.
    Batch(Points points, Offsets offsets = {});

    [[nodiscard]] const Points& points() const { return points_; }
    [[nodiscard]] const Offsets& offsets() const { return offsets_; }
    [[nodiscard]] std::size_t clouds() const { return offsets_.size() - 1; }

private:
    Points points_;
    Offsets offsets_;
};

/// The points that int32 [clouds, n] rows name, as clouds of n. A row of -1 gives an invalid point.
POINTCL_API Batch select(const Batch& batch, const Array& rows);

}  // namespace pointcl
