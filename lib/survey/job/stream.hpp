#pragma once

#include "survey/job/run.hpp"

namespace pointcl::survey {

/// For a job that needs no neighbours: gives `use` each batch of each target, with its fields, in one pass.
/// The run's units are set by then. `finish` follows each input.
void stream_inputs(Run& run, const std::function<void(Cloud&)>& use,
                   const std::function<void(const Input&)>& finish = {});

}  // namespace pointcl::survey
