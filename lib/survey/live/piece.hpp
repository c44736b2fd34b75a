#pragma once

#include <pointcl/context.hpp>

#include "survey/live/tree.hpp"

namespace pointcl::survey::live {

/// A measured reach is never short of the true one by more than this factor.
inline constexpr double reach_margin = 1.01;

/// Measures the stale points of some leaves that lie together. Pieces that share no leaf can be measured at
/// once, each in its own slot below `pieces_at_once`.
void measure_piece(const Context& context, const Node& tree, std::span<Node* const> leaves, int k,
                   std::size_t slot);

}  // namespace pointcl::survey::live
