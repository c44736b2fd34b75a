#pragma once

// A job's results as the dataclasses of pointcl/_reports.py, which can be compared and pickled.

#include <pointcl/coverage.hpp>
#include <pointcl/infer_job.hpp>

#include "hints.hpp"

namespace pointcl::python {

using Record = Hinted<"typing.Any">;

Record record_of(const survey::Report& report);
Record record_of(const survey::Coverage& coverage);
Record record_of(const survey::InferReport& found, const Model& model);

}  // namespace pointcl::python
