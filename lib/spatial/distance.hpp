#pragma once

#include <string_view>

#include "spatial/search.hpp"

namespace pointcl {

/// float32 for each query's row: the mean distance to its k nearest points.
Buffer mean_distances(const Search& search, int k);

/// Throws unless the index is empty, or each valid point has k others.
void require_k_others(const Index& index, int k, std::string_view operation);

}  // namespace pointcl
