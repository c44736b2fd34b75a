#pragma once

#include <memory>

#include "survey/tiling/store.hpp"

/// Cells are boxes that share out all space between them.
namespace pointcl::survey {

/// Cells that each hold about `points` of the stores' points, or fewer. It is an estimate.
std::vector<Box> plan_cells(std::span<const std::shared_ptr<const Store>> stores, std::size_t points);

/// Cuts a cell so that these points of it are parted: at their median, or else in the middle of their box.
/// Copies of one point get a cell that holds nothing else.
std::vector<Box> divide_cell(const Box& cell, std::span<Record> records, bool at_median);

}  // namespace pointcl::survey
