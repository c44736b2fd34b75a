#pragma once

#include "io/las/metadata.hpp"
#include "io/las/packing.hpp"

namespace pointcl::io::las {

/// What a new file will look like. The header still lacks its counts, box and byte offsets.
struct Plan {
    Metadata las;
    Packing packing;
};

/// Plans a file that starts with `first`, whose valid points have that extent. A cloud that was read from
/// LAS keeps its layout.
Plan make_plan(const Cloud& first, const Extent& extent, bool only_batch, const WriteOptions& options);

}  // namespace pointcl::io::las
