#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "offload/codec/decoder.hpp"
#include "offload/detect/slab.hpp"

namespace pointcl::offload {

/// Checks that one client's slices make up frames within the limits.
class Assembly {
public:
    /// Throws if the slice does not fit. The rest of its frame then gives nothing.
    std::optional<Slab> take(const Slice& slice, Decoder& decoder);

private:
    Slice last_{.frame = no_frame};
    bool is_refused_ = false;
    std::size_t points_ = 0;
    std::size_t voxels_ = 0;
};

}  // namespace pointcl::offload
