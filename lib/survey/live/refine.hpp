#pragma once

#include "survey/live/ledger.hpp"
#include "survey/live/site.hpp"

namespace pointcl::survey::live {

/// A place amid the bulk of the points, which strays do not move.
Vector3 middle_of(const PointView& points);

/// Fits a scan, from the entry's given pose, to some scans of the site, and fills in the rest of the entry.
/// If that fails, the given pose stands and the note says why.
void refine_pose(const Context& context, const PointView& lengths, const Site& site,
                 const std::vector<bool>& is_target, double max_distance, Ledger::Entry& entry);

}  // namespace pointcl::survey::live
