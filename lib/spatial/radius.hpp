#pragma once

#include "spatial/search.hpp"

namespace pointcl {

/// float32 for each query's row: the points in its ball, the centre included, times `factor`.
Buffer weighted_ball_counts(const Search& search, float radius, float factor);

/// uint8 for each row of a self-search: 1 for a valid point with fewer than `enough` others in its ball.
Buffer mark_sparse_balls(const Search& search, float radius, int enough);

}  // namespace pointcl
