#pragma once

#include "run.hpp"

/// The parts that the reports of survey jobs share, in their order.
namespace cli {

void report_points(Run& run, const pointcl::survey::Report& report);
void report_values(Run& run, const pointcl::survey::Report& report);
void report_work(Run& run, const pointcl::survey::Report& report);

}  // namespace cli
