#include <memory>
#include <mutex>

#define CL_TARGET_OPENCL_VERSION 120
#include <clblast.h>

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

void clblast_multiply(Runtime& runtime, const Matrix& left, const Factor& right, const Matrix& out) {
    using clblast::Transpose;
    runtime.keep(program_cache_lease());
    constexpr auto layout = clblast::Layout::kRowMajor;
    const Transpose transpose = right.is_transposed ? Transpose::kYes : Transpose::kNo;
    const Matrix& values = right.values;
    cl_command_queue queue = runtime.queue();

    std::size_t bytes = 0;
    check(clblast::GemmTempBufferSize<float>(layout, Transpose::kNo, transpose, out.rows, out.columns,
                                             right.depth, left.offset, left.stride, values.offset,
                                             values.stride, out.offset, out.stride, &queue, bytes));
    const Buffer temporary = runtime.scratch(bytes);
    check(clblast::Gemm<float>(layout, Transpose::kNo, transpose, out.rows, out.columns, right.depth, 1,
                               left.buffer.native(), left.offset, left.stride, values.buffer.native(),
                               values.offset, values.stride, 0, out.buffer.native(), out.offset, out.stride,
                               &queue, nullptr, temporary.native()));
}

}  // namespace pointcl
