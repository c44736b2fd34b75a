#pragma once

#include <functional>
#include <string>
#include <vector>

#include <pointcl/context.hpp>

namespace cli {

struct DeviceCheck {
    std::string name;
    /// Describes the first difference from the reference, or returns "" for none.
    std::function<std::string(const pointcl::Context&)> fault;
};

/// Between them they run every kernel, on inputs small enough for an emulator.
std::vector<DeviceCheck> device_checks();

/// The part of them that is about point networks.
std::vector<DeviceCheck> network_checks();

/// Those about sites, rule books and voxels, and those about the networks on them.
std::vector<DeviceCheck> site_checks();
std::vector<DeviceCheck> sparse_checks();

}  // namespace cli
