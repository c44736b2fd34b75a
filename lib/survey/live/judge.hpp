#pragma once

#include "survey/coverage/terrestrial.hpp"
#include "survey/live/roster.hpp"

namespace pointcl::survey::live {

/// What `coverage` would require with these options. Throws for any that cannot work.
CoverageOptions requirements_of(const WatchOptions& options);

/// As `coverage` judges the same points. The regions are in the files' coordinates.
Judgement judge_site(const Roster& roster, const std::vector<Region>& regions,
                     const CoverageOptions& required, const Progress& progress);

}  // namespace pointcl::survey::live
