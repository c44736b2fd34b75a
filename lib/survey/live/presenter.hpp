#pragma once

#include "survey/live/roster.hpp"
#include "survey/live/sampler.hpp"
#include "survey/page/scene.hpp"

namespace pointcl::survey::live {

/// Makes the page's scene from the site.
class Presenter {
public:
    Presenter(const Job& job, const WatchOptions& options, const Roster& roster);

    /// `regions` and `verdict` are JSON.
    std::string scene(const std::string& regions = "null", const std::string& verdict = "null");

    /// The points of the page in the files' coordinates, with the fields density, spacing and scan.
    Thinner::Thinned shown();

    [[nodiscard]] std::string title() const;
    [[nodiscard]] Measure density() const;

private:
    const Job& job_;
    const WatchOptions& options_;
    const Roster& roster_;
    Sampler sampler_;
};

}  // namespace pointcl::survey::live
