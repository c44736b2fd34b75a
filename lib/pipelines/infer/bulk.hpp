#pragma once

#include <span>

#include "pipelines/infer/samples.hpp"

namespace pointcl::survey {

/// The valid points without the strays, of which one would be enough to spoil the normalisation.
struct Bulk {
    /// A stray lies farther from the middle 98 % than their box is long, and than `near`.
    Bulk(std::span<const Vector3> positions, double near);

    Rows rows;  ///< Ascending.
    Box box;
};

Vector3 mean_of(std::span<const Vector3> positions, std::span<const std::uint32_t> rows);

}  // namespace pointcl::survey
