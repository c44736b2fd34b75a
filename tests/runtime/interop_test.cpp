#include <pointcl/interop.hpp>

#include "spatial/searches.hpp"

namespace pointcl::test {

TEST_CASE("a caller's queue and buffer go in, and a buffer comes out") {
    cl_device_id device = nullptr;
    clGetCommandQueueInfo(interop::queue_of(shared_context()), CL_QUEUE_DEVICE, sizeof(void*),
                          static_cast<void*>(&device), nullptr);
    cl_context own = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    cl_command_queue queue = clCreateCommandQueue(own, device, 0, nullptr);
    Floats xyz{0, 0, 0, 2, 0, 0, 2, 4, 0};
    cl_mem buffer =
        clCreateBuffer(own, CL_MEM_COPY_HOST_PTR, xyz.size() * sizeof(float), xyz.data(), nullptr);

    const Context context = interop::adopt_queue(queue);
    const Array adopted = interop::adopt_buffer(context, buffer, DataType::float32, {3, 3});
    check_error(
        [&] {
            interop::adopt_buffer(context, buffer, DataType::float32, {4, 3});
        },
        ErrorCode::invalid_argument, {"48", "36"});
    check_error(
        [&] {
            interop::adopt_buffer(shared_context(), buffer, DataType::float32, {3, 3});
        },
        ErrorCode::invalid_argument, {"context"});
    check_error([&] { interop::adopt_queue(nullptr); }, ErrorCode::invalid_argument, {"queue"});
    CHECK(interop::queue_of(context) == queue);
    CHECK(interop::buffer_of(adopted) == buffer);
    clReleaseMemObject(buffer);
    clReleaseCommandQueue(queue);
    clReleaseContext(own);

    const Array values = density(Index(Points(adopted)), {.k = 1});
    Floats read(3);
    CHECK(clEnqueueReadBuffer(queue, interop::buffer_of(values), CL_TRUE, 0, 12, read.data(), 0, nullptr,
                              nullptr) == CL_SUCCESS);
    CHECK(read == Floats{0.5, 0.5, 0.25});
}

}  // namespace pointcl::test
