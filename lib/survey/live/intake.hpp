#pragma once

#include "survey/live/board.hpp"
#include "survey/live/roster.hpp"

namespace pointcl::survey::live {

/// Keeps the roster in step with the files, and tells of each scan's status.
class Intake {
public:
    /// Throws if a base model cannot be read.
    Intake(const Job& job, const WatchOptions& options, Roster& roster, Ledger& ledger, Board& board);

    /// Lists the files. Returns whether any scan is to be merged or has gone.
    bool look();

    /// Takes in what `look` found, or as much as fits in a few seconds. Returns whether the site has changed.
    bool take();

    /// Shows the site's new scene, with the scans that it has gained.
    void announce(const std::shared_ptr<const std::string>& scene, std::uint64_t recomputed);

    [[nodiscard]] bool is_waiting() const;
    void wait(std::chrono::milliseconds longest) { folder_.wait(longest); }

private:
    void enrol(const Path& path, bool is_base);
    void follow_folder();
    bool look_at(Scan& scan);
    bool take(Scan& scan, const ScanFiles& files);
    void tell(const std::shared_ptr<const std::string>& scene = {});

    const Job& job_;
    const WatchOptions& options_;
    Roster& roster_;
    Ledger& ledger_;
    Board& board_;
    Folder folder_;
    std::set<std::string> base_names_;  ///< Of the base models that lie in the folder.
    std::uint32_t next_id_ = 0;
    std::map<std::uint32_t, ScanFiles> ready_;
    std::set<std::uint32_t> gone_;
    std::map<std::uint32_t, Clock::time_point> started_;  ///< Merged, but not yet shown.
    std::map<std::uint32_t, WatchedScan> told_;
    bool is_unlisted_ = false;
};

}  // namespace pointcl::survey::live
