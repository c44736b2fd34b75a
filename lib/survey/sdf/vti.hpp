#pragma once

#include <pointcl/sdf.hpp>

#include "survey/job/operation.hpp"

namespace pointcl::survey {

/// Writes VTK XML image data, with the arrays appended raw. The columns are in C order, of float32, float64
/// or int32. The last is the one that a viewer shows first.
void write_vti(io::OutputFile& file, const Grid& grid, const Columns& columns, const Progress& progress);

}  // namespace pointcl::survey
