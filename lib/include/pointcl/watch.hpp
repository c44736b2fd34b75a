#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include <pointcl/align.hpp>
#include <pointcl/coverage.hpp>
#include <pointcl/survey.hpp>

/// A survey that grows as scans land in a folder, shown in a browser. See docs/live.md.
namespace pointcl::survey {

/// What refining a scan's pose did. Lengths are in metres where the unit is known.
struct Refinement {
    double residual = 0;  ///< The RMS distance from the site's surface, where the two overlap.
    double shift = 0;     ///< Of the scan's middle.
    double rotation_degrees = 0;
    double overlap = 0;  ///< A share of the scan.
};

enum class ScanStatus { copying, working, merged, error, removed };

struct WatchedScan {
    std::string name;
    ScanStatus status = ScanStatus::working;
    bool base = false;
    std::uint64_t points = 0;
    std::string message;           ///< The cause of a wait or an error, or a warning.
    double seconds = 0;            ///< From the start of reading until it showed.
    std::uint64_t recomputed = 0;  ///< Densities, for it and the scans that came with it.
    std::optional<Refinement> refinement;
};

struct WatchOptions {
    std::filesystem::path folder;
    bool once = false;    ///< Takes in what is there, writes the outputs and returns. Nothing is served.
    bool refine = false;  ///< Fits each scan to the earlier ones by ICP.
    double max_distance = AlignOptions().max_distance;  ///< How far from its place a scan may then lie.
    int k = 10;
    double spacing = 0;  ///< Required of regions that give none, and where the page's threshold starts.
    double min_share = CoverageOptions().min_share;  ///< Of a region that must be met.
    std::size_t max_points = 1'000'000;  ///< For the page, in place of the job's. From 100 to 20 million.

    std::string host = "127.0.0.1";
    int port = 8642;    ///< 0 takes any that is free.
    std::string token;  ///< One is made if the host is not loopback.

    /// All three are called on the caller's thread.
    std::function<void(const std::string& url)> on_listening;
    std::function<void(const WatchedScan&)> on_scan;  ///< When its status or message changes.
    std::function<void(const Coverage&)> on_verdict;  ///< When the regions have been judged.
};

/// The job's inputs are the base model, if any, and its outputs are written again after each change. It runs
/// until the job's progress callback, which is also called while nothing happens, returns false. Scans that
/// could not be merged are the report's failures.
POINTCL_API Report watch(const Job& job, const WatchOptions& options);

}  // namespace pointcl::survey
