#pragma once

// A tally is what one input adds to a verdict, as bytes that another process can take in.

#include <pointcl/coverage.hpp>

#include "survey/coverage/tally_archive.hpp"
#include "survey/job/run.hpp"

namespace pointcl::survey {

/// What the bytes of a judge's state mean. It differs between jobs whose tallies cannot be mixed.
std::string tally_signature(const Job& job, const CoverageOptions& options, bool with_raster);

struct JudgeState {
    Vector3 anchor{};                         ///< The point by which the polygons were placed.
    std::function<void(TallyWriter&)> write;  ///< Empty if no point was judged.
};

/// The tally of the run's one target, which has been read.
std::string write_tally(Run& run, const std::string& signature, const JudgeState& state);

/// Finds the survey's CRS and units from its files, and then counts each input by its tally. `add` gets the
/// anchor and the state of each judge.
void read_tallies(Run& run, const std::string& signature, const TallyOf& tally_of,
                  const std::function<void(const PointView&, TallyReader&)>& add);

}  // namespace pointcl::survey
