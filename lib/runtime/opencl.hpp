#pragma once

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include <string>
#include <string_view>

#include <pointcl/device.hpp>

#include "runtime/quirks.hpp"

namespace pointcl {

struct Device::Impl {
    cl::Device native;
    std::string name;
    std::string vendor;
    std::string platform;
    std::string platform_version;
    std::string driver_version;
    DeviceKind kind = DeviceKind::other;
    unsigned compute_units = 1;
    std::uint64_t memory = 0;
    std::size_t local_memory = 0;
    std::size_t largest_buffer = 0;
    std::size_t largest_group = 1;
    bool shares_host_memory = false;
    Quirks quirks;
};

Device describe(const cl::Device& native);

/// Throws unless `status` is CL_SUCCESS. `action` completes "OpenCL failed to ...".
void check(cl_int status, std::string_view action);

/// getInfo, which by itself leaves its result unset if the driver fails.
template <cl_uint Name, class Object>
auto info_of(const Object& object) {
    cl_int status = CL_SUCCESS;
    auto value = object.template getInfo<Name>(&status);
    check(status, "answer a query");
    return value;
}

}  // namespace pointcl
