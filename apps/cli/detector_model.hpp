#pragma once

#include "run.hpp"

namespace cli {

inline pointcl::Model detector_model(const Arguments& arguments) {
    const Path& name = arguments.offload.model;
    return name == "street" ? pointcl::offload::street_model() : pointcl::Model(name);
}

inline pointcl::Context detector_context(const Arguments& arguments) {
    const pointcl::survey::Job& job = arguments.job;
    if (job.devices.size() > 1) usage_error("a detector runs on one device");
    return pointcl::Context(
        job.devices.empty() ? pointcl::find_device() : pointcl::find_device(job.devices.front()),
        {.memory_budget = job.memory_limit / 2});
}

}  // namespace cli
