#include <algorithm>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#define CL_TARGET_OPENCL_VERSION 120
#include <clblast.h>

#include <pointcl/interop.hpp>

#include "core/fail.hpp"
#include "primitives/gemm.hpp"

namespace pointcl {
namespace {

/// CLBlast keeps its programs, and with them their contexts, until it is told to drop them all.
std::shared_ptr<void> program_cache_lease() {
    static std::mutex mutex;
    static std::weak_ptr<void> current;
    const std::scoped_lock lock(mutex);
    std::shared_ptr<void> lease = current.lock();
    if (!lease) current = lease = std::shared_ptr<void>(&current, [](void*) { clblast::ClearCache(); });
    return lease;
}

void check(clblast::StatusCode status) {
    if (status == clblast::StatusCode::kSuccess) return;
    const bool lacks_memory = status == clblast::StatusCode::kTempBufferAllocFailure ||
                              status == clblast::StatusCode::kOpenCLOutOfHostMemory;
    fail(lacks_memory ? ErrorCode::out_of_memory : ErrorCode::device,
         "gemm: CLBlast failed with status {}; the tiled back end may work", static_cast<int>(status));
}

}  // namespace

bool clblast_is_sound([[maybe_unused]] const Runtime& runtime) {
#if CLBLAST_VERSION_MAJOR * 10000 + CLBLAST_VERSION_MINOR * 100 + CLBLAST_VERSION_PATCH < 10603
    std::unordered_map<std::string, std::size_t> tuned;
    return clblast::RetrieveParameters(interop::device_of(runtime.device()), "Xgemm",
                                       clblast::Precision::kSingle, tuned) == clblast::StatusCode::kSuccess &&
           (tuned["GEMMK"] == 0 || tuned["MWG"] == tuned["NWG"]);
#else
    return true;
#endif
}

void clblast_multiply(Runtime& runtime, const Matrix& left, const Factor& right, const Matrix& out) {
    using clblast::Transpose;
    runtime.keep(program_cache_lease());
    constexpr auto layout = clblast::Layout::kRowMajor;
    const Transpose transpose = right.is_transposed ? Transpose::kYes : Transpose::kNo;
    const Matrix& values = right.values;
    cl_command_queue queue = runtime.queue();

    for (const Matrix* matrix : {&left, &values, &out}) {
        if (matrix->offset + matrix->rows * matrix->stride > INT32_MAX)
            fail(ErrorCode::unsupported, "gemm: CLBlast takes at most {} values; use the tiled back end",
                 INT32_MAX);
    }
    std::size_t bytes = 0;
    check(clblast::GemmTempBufferSize<float>(layout, Transpose::kNo, transpose, out.rows, out.columns,
                                             right.depth, left.offset, left.stride, values.offset,
                                             values.stride, out.offset, out.stride, &queue, bytes));
    // It copies all three matrices into one buffer.
    const std::size_t room =
        std::min({runtime.largest_buffer(), runtime.free_memory(), INT32_MAX * sizeof(float)});
    if (bytes > room && out.rows > 1) {
        const std::size_t half = out.rows / 2, rest = out.rows - half;
        clblast_multiply(runtime, left.row_range(0, half), right, out.row_range(0, half));
        clblast_multiply(runtime, left.row_range(half, rest), right, out.row_range(half, rest));
        return;
    }
    const Buffer temporary = runtime.scratch(bytes);
    check(clblast::Gemm<float>(layout, Transpose::kNo, transpose, out.rows, out.columns, right.depth, 1,
                               left.buffer.native(), left.offset, left.stride, values.buffer.native(),
                               values.offset, values.stride, 0, out.buffer.native(), out.offset, out.stride,
                               &queue, nullptr, temporary.native()));
}

}  // namespace pointcl
