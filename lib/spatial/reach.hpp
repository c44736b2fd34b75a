#pragma once

#include <vector>

#include <pointcl/index.hpp>

/// How far a search had to look, which tells a tile whether points beyond its border matter.
/// It is exported for pointcl::survey alone.
namespace pointcl::detail {

/// The same index, on which any search for the k nearest also records each query's k-th distance.
/// One thread at a time may use it.
POINTCL_API Index recording_reach(const Index& index);

/// Those distances from the last search, in the caller's order; infinity where it found fewer than k.
POINTCL_API std::vector<float> recorded_reach(const Index& index);

}  // namespace pointcl::detail
