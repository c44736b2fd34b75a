#pragma once

// What the airborne and the terrestrial job share.

#include "survey/coverage/count_grid.hpp"
#include "survey/coverage/footprint.hpp"
#include "survey/coverage/places.hpp"
#include "survey/coverage/tally.hpp"

namespace pointcl::survey {

/// A job's outputs, by kind.
struct CoverageFiles {
    /// For a tally the outputs are only looked at.
    CoverageFiles(const Job& given, const CoverageOptions& options, bool for_tally);

    void write(Run& run, const Judgement& judgement, const CountGrid& grid, const Ground& ground,
               std::string_view counted) const;

    Job job;  ///< With the pages alone as outputs.
    std::vector<Path> rasters;
    std::vector<Path> places;
    std::string signature;  ///< Of its tallies.
};

void require_plan(const Crs& crs);

/// The likely cause, when no region holds a point.
void warn_of_other_coordinates(Run& run, const PlacedRegions& regions);

// The options have their defaults filled in. Without `tally_of`, the points are read.
Coverage judge_airborne(const CoverageFiles& files, const CoverageOptions& options, const TallyOf& tally_of);
Coverage judge_terrestrial(const CoverageFiles& files, const CoverageOptions& options,
                           const TallyOf& tally_of);

std::string tally_airborne(const CoverageFiles& files, const CoverageOptions& options);
std::string tally_terrestrial(const CoverageFiles& files, const CoverageOptions& options);

}  // namespace pointcl::survey
