#pragma once

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>

#include <pointcl/array.hpp>
#include <pointcl/context.hpp>
#include <pointcl/export.hpp>

/// Sharing a queue and buffers with the caller's own OpenCL code.
namespace pointcl::interop {

/// For an OpenCL context of the caller's own, on a device that pointcl chose.
POINTCL_API cl_device_id device_of(const Device& device);

/// A context that works on the caller's in-order queue, and retains it.
POINTCL_API Context adopt_queue(cl_command_queue queue, const ContextOptions& options = {});

/// An array over the start of the caller's buffer, which it retains and does not copy or count against the
/// memory budget. The buffer must belong to the same OpenCL context.
POINTCL_API Array adopt_buffer(const Context& context, cl_mem buffer, DataType type, const Shape& shape);

/// Valid while the context lives.
POINTCL_API cl_command_queue queue_of(const Context& context);

/// Valid while the array lives; null for an empty one. Throws for an array that is held on the host.
POINTCL_API cl_mem buffer_of(const Array& array);

}  // namespace pointcl::interop
