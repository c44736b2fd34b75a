#pragma once

#include "run.hpp"

/// What opens and what closes the report of any survey job.
namespace cli {

void report_points(Run& run, const pointcl::survey::Report& report);
void report_work(Run& run, const pointcl::survey::Report& report);

}  // namespace cli
