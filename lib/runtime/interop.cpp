#include "runtime/opencl.hpp"  // first, since it sets the OpenCL version

#include <pointcl/interop.hpp>

#include "core/fail.hpp"
#include "runtime/array.hpp"

namespace pointcl::interop {

using detail::Access;

cl_device_id device_of(const Device& device) {
    return Access::impl(device)->native();
}

Context adopt_queue(cl_command_queue queue, const ContextOptions& options) {
    if (!queue) fail(ErrorCode::invalid_argument, "adopt_queue: the queue is null");
    const cl::CommandQueue shared(queue, true);
    if (info_of<CL_QUEUE_PROPERTIES>(shared) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) {
        fail(ErrorCode::invalid_argument, "adopt_queue: the queue must be in-order");
    }
    const Device device = describe(info_of<CL_QUEUE_DEVICE>(shared));
    return Access::wrap<Context>(std::make_shared<Access::Impl<Context>>(device, options, queue));
}

Array adopt_buffer(const Context& context, cl_mem buffer, DataType type, const Shape& shape) {
    if (!buffer) fail(ErrorCode::invalid_argument, "adopt_buffer: the buffer is null");
    const cl::Buffer shared(buffer, true);
    const cl::CommandQueue queue(queue_of(context), true);
    if (info_of<CL_MEM_CONTEXT>(shared)() != info_of<CL_QUEUE_CONTEXT>(queue)()) {
        fail(ErrorCode::invalid_argument, "adopt_buffer: the buffer belongs to another OpenCL context");
    }
    const std::size_t bytes = byte_size(type, shape);
    if (bytes > info_of<CL_MEM_SIZE>(shared)) {
        fail(ErrorCode::invalid_argument, "adopt_buffer: the shape needs {} bytes, and the buffer has {}",
             bytes, info_of<CL_MEM_SIZE>(shared));
    }
    return make_array({context, type, shape, Buffer({buffer, [shared](cl_mem) {}}, bytes)});
}

cl_command_queue queue_of(const Context& context) {
    return runtime_of(context).queue();
}

cl_mem buffer_of(const Array& array) {
    const ArrayParts& parts = *Access::impl(array);
    if (parts.spilled) {
        fail(ErrorCode::out_of_memory,
             "buffer_of: the array did not fit the device, and is held on the host");
    }
    return parts.buffer.native();
}

}  // namespace pointcl::interop
