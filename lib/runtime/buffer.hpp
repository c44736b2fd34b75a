#pragma once

#include <cstddef>
#include <memory>
#include <utility>

struct _cl_mem;  // NOLINT(bugprone-reserved-identifier): OpenCL's own name

namespace pointcl {

/// Shared device memory. An empty buffer has no OpenCL object, and reaches a kernel as a null pointer.
class Buffer {
public:
    Buffer() = default;
    Buffer(std::shared_ptr<_cl_mem> memory, std::size_t bytes) : memory_(std::move(memory)), bytes_(bytes) {}

    [[nodiscard]] _cl_mem* native() const { return memory_.get(); }
    [[nodiscard]] std::size_t bytes() const { return bytes_; }
    [[nodiscard]] bool is_shared() const { return memory_.use_count() > 1; }

private:
    std::shared_ptr<_cl_mem> memory_;
    std::size_t bytes_ = 0;
};

}  // namespace pointcl
