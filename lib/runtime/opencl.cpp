#include "runtime/opencl.hpp"

#include "core/fail.hpp"

namespace pointcl {

void check(cl_int status, std::string_view action) {
    if (status == CL_SUCCESS) return;
    if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY) {
        fail(ErrorCode::out_of_memory,
             "OpenCL failed to {}: out of memory (error {}); set a lower memory limit", action, status);
    }
    if (status == CL_OUT_OF_RESOURCES) {
        fail(ErrorCode::device,
             "OpenCL failed to {}: out of resources (error {}); try a lower memory limit or k", action,
             status);
    }
    fail(ErrorCode::device, "OpenCL failed to {} (error {})", action, status);
}

}  // namespace pointcl
