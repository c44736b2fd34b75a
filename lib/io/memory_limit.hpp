#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "core/fail.hpp"

namespace pointcl::io {

/// The `memory_limit` of a Reader or Writer, which its buffers share.
class MemoryLimit {
public:
    explicit MemoryLimit(std::size_t bytes) : bytes_(bytes == 0 ? SIZE_MAX : bytes) {}

    /// One part in `parts` of the limit, and no more than is of use. Buffers cannot shrink for ever, so a
    /// very small limit counts as the least that is supported.
    [[nodiscard]] std::size_t share(std::size_t parts, std::size_t useful = SIZE_MAX) const {
        constexpr std::size_t least = std::size_t{2} << 20;
        return std::min(useful, std::max(bytes_, least) / parts);
    }

    /// Throws if `what` cannot be held whole.
    void require(std::uint64_t bytes, std::string_view what) const {
        if (bytes <= share(1)) return;
        fail(ErrorCode::out_of_memory,
             "{} must be held whole, which takes {} MiB, but the memory limit leaves {} MiB for reading",
             what, (bytes >> 20) + 1, share(1) >> 20);
    }

private:
    std::size_t bytes_;
};

}  // namespace pointcl::io
