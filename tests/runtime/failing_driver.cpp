#include "runtime/failing_driver.hpp"

#include <dlfcn.h>

#include <cstdint>
#include <mutex>

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

namespace pointcl::test {
namespace {

std::mutex mutex;
DriverLog current;
std::size_t failing = SIZE_MAX;

bool fails(const char* name) {
    const std::scoped_lock lock(mutex);
    current.calls.emplace_back(name);
    return current.calls.size() - 1 == failing;
}

void count(int DriverLog::*counter, int change) {
    const std::scoped_lock lock(mutex);
    current.*counter += change;
}

template <class Function>
Function* real(Function*, const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

template <class Make>
auto made(const char* name, cl_int* status, int DriverLog::*counter, const Make& make) -> decltype(make()) {
    if (fails(name)) {
        if (status) *status = CL_OUT_OF_RESOURCES;
        return nullptr;
    }
    const auto object = make();
    count(counter, object != nullptr);
    return object;
}

}  // namespace

void fail_call(std::size_t position) {
    const std::scoped_lock lock(mutex);
    current = {};
    failing = position;
}

DriverLog driver_log() {
    const std::scoped_lock lock(mutex);
    return current;
}

}  // namespace pointcl::test

using namespace pointcl::test;

// NOLINTBEGIN(bugprone-macro-parentheses, readability-identifier-naming,
// readability-inconsistent-declaration-parameter-name)
#define EXPORTED extern "C" __attribute__((visibility("default")))
#define REFUSES(name, parameters, arguments)                                     \
    EXPORTED cl_int name parameters {                                            \
        return fails(#name) ? CL_OUT_OF_RESOURCES : real(name, #name) arguments; \
    }
#define MAKES(Object, name, parameters, arguments)                                                       \
    EXPORTED Object name parameters {                                                                    \
        return made(#name, status, &DriverLog::references, [&] { return real(name, #name) arguments; }); \
    }
#define DESCRIBES(name, Object)                                                            \
    REFUSES(name, (Object object, cl_uint what, size_t size, void* value, size_t* needed), \
            (object, what, size, value, needed))
#define DESCRIBES_ON_DEVICE(name, Object)                                                                 \
    REFUSES(name,                                                                                         \
            (Object object, cl_device_id device, cl_uint what, size_t size, void* value, size_t* needed), \
            (object, device, what, size, value, needed))
#define COUNTS(name, Object, change)           \
    EXPORTED cl_int name(Object object) {      \
        count(&DriverLog::references, change); \
        return real(name, #name)(object);      \
    }
#define SHARES(Name, Object) COUNTS(clRetain##Name, Object, 1) COUNTS(clRelease##Name, Object, -1)

using ContextCallback = void (*)(const char*, const void*, size_t, void*);
using ProgramCallback = void (*)(cl_program, void*);
using MemoryCallback = void (*)(cl_mem, void*);

// clang-format off
SHARES(Context, cl_context)
SHARES(CommandQueue, cl_command_queue)
SHARES(MemObject, cl_mem)
SHARES(Program, cl_program)
SHARES(Kernel, cl_kernel)

DESCRIBES(clGetPlatformInfo, cl_platform_id)
DESCRIBES(clGetDeviceInfo, cl_device_id)
DESCRIBES(clGetProgramInfo, cl_program)
DESCRIBES_ON_DEVICE(clGetProgramBuildInfo, cl_program)
DESCRIBES_ON_DEVICE(clGetKernelWorkGroupInfo, cl_kernel)

MAKES(cl_context, clCreateContext,
      (const cl_context_properties* a, cl_uint b, const cl_device_id* c, ContextCallback d, void* e, cl_int* status),
      (a, b, c, d, e, status))
MAKES(cl_command_queue, clCreateCommandQueue,
      (cl_context a, cl_device_id b, cl_command_queue_properties c, cl_int* status), (a, b, c, status))
MAKES(cl_mem, clCreateBuffer, (cl_context a, cl_mem_flags b, size_t c, void* d, cl_int* status), (a, b, c, d, status))
MAKES(cl_program, clCreateProgramWithSource,
      (cl_context a, cl_uint b, const char** c, const size_t* d, cl_int* status), (a, b, c, d, status))
MAKES(cl_program, clCreateProgramWithBinary,
      (cl_context a, cl_uint b, const cl_device_id* c, const size_t* d, const unsigned char** e, cl_int* f, cl_int* status),
      (a, b, c, d, e, f, status))
MAKES(cl_kernel, clCreateKernel, (cl_program a, const char* b, cl_int* status), (a, b, status))

REFUSES(clGetPlatformIDs, (cl_uint a, cl_platform_id* b, cl_uint* c), (a, b, c))
REFUSES(clGetDeviceIDs, (cl_platform_id a, cl_device_type b, cl_uint c, cl_device_id* d, cl_uint* e), (a, b, c, d, e))
REFUSES(clBuildProgram, (cl_program a, cl_uint b, const cl_device_id* c, const char* d, ProgramCallback e, void* f),
        (a, b, c, d, e, f))
REFUSES(clSetKernelArg, (cl_kernel a, cl_uint b, size_t c, const void* d), (a, b, c, d))
REFUSES(clSetMemObjectDestructorCallback, (cl_mem a, MemoryCallback b, void* c), (a, b, c))
REFUSES(clEnqueueNDRangeKernel,
        (cl_command_queue a, cl_kernel b, cl_uint c, const size_t* d, const size_t* e, const size_t* f, cl_uint g,
         const cl_event* h, cl_event* i),
        (a, b, c, d, e, f, g, h, i))
REFUSES(clEnqueueReadBuffer,
        (cl_command_queue a, cl_mem b, cl_bool c, size_t d, size_t e, void* f, cl_uint g, const cl_event* h, cl_event* i),
        (a, b, c, d, e, f, g, h, i))
// clang-format on

EXPORTED void* clEnqueueMapBuffer(cl_command_queue a, cl_mem b, cl_bool c, cl_map_flags d, size_t e, size_t f,
                                  cl_uint g, const cl_event* h, cl_event* i, cl_int* status) {
    return made(__func__, status, &DriverLog::mappings, [&] {
        return real(clEnqueueMapBuffer, "clEnqueueMapBuffer")(a, b, c, d, e, f, g, h, i, status);
    });
}

// These two do their work before they fail, since no caller could clean up after them otherwise.
EXPORTED cl_int clEnqueueUnmapMemObject(cl_command_queue a, cl_mem b, void* c, cl_uint d, const cl_event* e,
                                        cl_event* f) {
    count(&DriverLog::mappings, -1);
    const cl_int status = real(clEnqueueUnmapMemObject, __func__)(a, b, c, d, e, f);
    return fails(__func__) ? CL_OUT_OF_RESOURCES : status;
}

EXPORTED cl_int clFinish(cl_command_queue queue) {
    const cl_int status = real(clFinish, __func__)(queue);
    return fails(__func__) ? CL_OUT_OF_RESOURCES : status;
}
// NOLINTEND(bugprone-macro-parentheses, readability-identifier-naming,
// readability-inconsistent-declaration-parameter-name)
