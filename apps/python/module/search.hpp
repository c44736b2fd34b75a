#pragma once

#include <pointcl/density.hpp>

#include "hints.hpp"

namespace pointcl::python {

/// Python's Index.
struct ScaledIndex {
    Index index;
    Vector3 scale;  ///< What its points were multiplied by, and its queries must be.
};

using MeasureName = Hinted<"typing.Literal['inverse-sum', 'spacing', 'surface', 'volume']">;

DensityOptions density_options(int k, std::optional<double> radius, nb::handle measure, nb::handle method,
                               bool distinct);

}  // namespace pointcl::python
