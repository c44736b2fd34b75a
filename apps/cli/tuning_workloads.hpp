#pragma once

#include <functional>
#include <string>

#include <pointcl/context.hpp>

namespace cli {

/// A workload whose input is on one context.
struct Runs {
    std::function<void()> work;
    /// Does the work, and describes its first difference from the reference, or returns "" for none.
    std::function<std::string()> fault;
};

struct Workload {
    std::string name;
    std::function<Runs(const pointcl::Context&)> on;
};

struct Workloads {
    Workload density;
    Workload index;
    Workload product;
};

/// Each is just large enough to keep this device busy.
Workloads workloads_for(const pointcl::Context& context);

double seconds_of(const std::function<void()>& work);

}  // namespace cli
