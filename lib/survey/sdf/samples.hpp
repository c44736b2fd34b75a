#pragma once

#include "survey/sdf/array_files.hpp"
#include "survey/sdf/grid_plan.hpp"
#include "survey/sdf/mesh_files.hpp"

/// The two kinds of signed-distance job. Each writes all outputs but the pages, and counts in the run's
/// report.
namespace pointcl::survey {

/// Holds the whole grid, since its files disagree on the order of the axes.
SdfReport sample_grid(Run& run, const GridShape& shape, const SdfJobOptions& options,
                      const ArrayPaths& arrays);

/// Goes batch by batch.
SdfReport sample_scan(Run& run, const SdfJobOptions& options, const ArrayPaths& arrays);

}  // namespace pointcl::survey
