#pragma once

#include "spatial/search.hpp"

namespace pointcl {

/// float32 for each query's row: the points in its ball, the centre included, times `factor`.
Buffer weighted_ball_counts(const Search& search, float radius, float factor);

}  // namespace pointcl
