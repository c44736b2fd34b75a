#pragma once

#include "survey/live/presenter.hpp"

namespace pointcl::survey::live {

/// Writes the site to the job's outputs.
class Exporter {
public:
    /// Throws for an output that cannot be written.
    Exporter(const Job& job, const Roster& roster, Presenter& presenter);

    /// `regions` and `verdict` are JSON. It stops with ErrorCode::cancelled if `progress` says so, or if a
    /// scan's file has changed since it was merged.
    void write(const std::string& regions, const std::string& verdict, const Progress& progress) const;

private:
    [[nodiscard]] std::vector<std::vector<float>> densities() const;
    void write_values(const Path& path) const;
    void write_map(const Path& path) const;
    void write_points(const Path& path, const Progress& progress) const;
    [[nodiscard]] Cloud shared_layout(const Path& path) const;

    const Job& job_;
    const Roster& roster_;
    Presenter& presenter_;
};

}  // namespace pointcl::survey::live
