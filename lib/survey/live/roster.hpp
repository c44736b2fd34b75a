#pragma once

#include <list>

#include "survey/live/ledger.hpp"
#include "survey/live/site.hpp"

namespace pointcl::survey::live {

inline Vector3 coordinates_of(const Vector3& lengths, const Vector3& scale) {
    return {lengths[0] / scale[0], lengths[1] / scale[1], lengths[2] / scale[2]};
}

struct Scan {
    WatchedScan told;
    Path path;
    std::uint32_t id = 0;
    std::size_t order = 0;
    std::optional<ScanFiles> taken;  ///< The files that were last merged or refused.
    std::string fault;               ///< Why they were refused, while more may yet be appended to them.
    Clock::time_point refused;

    /// The rest describes its points in the site.
    bool is_in_site = false;
    std::uint64_t points = 0;
    std::uint64_t valid_points = 0;
    Crs crs;
    io::Units units;
    Pose pose;  ///< It moves lengths.

    /// What the ledger calls it.
    [[nodiscard]] std::string key() const { return told.base ? "base/" + told.name : told.name; }
};

/// Scans and the site that they make.
class Roster {
public:
    Roster(const Job& job, const WatchOptions& options, const Context& context, Ledger& ledger);

    /// Base models first, then in the order of arrival.
    std::list<Scan> scans;
    Site site;

    /// Puts the scan into the site in place of what it was. Returns false, and changes nothing, if the files
    /// have changed meanwhile. What is wrong with them is thrown as BadInput.
    bool merge(Scan& scan, const ScanFiles& files);
    void take_out(Scan& scan);
    void sort();

    /// Whether the files of the scans in the site were unchanged when last seen.
    [[nodiscard]] bool is_current() const;
    /// In the files' coordinates, amid the site, unless that is empty.
    [[nodiscard]] std::optional<Vector3> typical_point() const;

    /// Those of the scans in the site.
    [[nodiscard]] io::Units units() const;
    [[nodiscard]] Crs crs() const;
    [[nodiscard]] Box box() const;  ///< In the files' coordinates; all zero for an empty site.

    /// What the memory limit keeps free for work on the site.
    [[nodiscard]] std::size_t spare_bytes() const { return room_ / 3; }
    [[nodiscard]] io::ReadOptions read_options(bool with_fields) const;

private:
    Cloud read(const Scan& scan, const io::Warn& warn) const;
    io::Units check_units(const Scan& scan, const Cloud& cloud, const io::Warn& warn) const;
    void refine(const Scan& scan, const PointView& lengths, Ledger::Entry& entry);
    /// The later scans were fitted to this one where it lay before, so they must be fitted again.
    void unsettle_after(const Scan& moved);

    const Job& job_;
    const WatchOptions& options_;
    const Context& context_;
    Ledger& ledger_;
    std::size_t room_;  ///< Bytes for the site and a scan that is being read.
};

}  // namespace pointcl::survey::live
