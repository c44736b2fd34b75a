#pragma once

#include <deque>

#include "survey/coverage/patches.hpp"
#include "survey/coverage/plan_cells.hpp"

namespace pointcl::survey {

/// Judges regions of relevance from each point's spacing. docs/coverage.md gives the method.
class RegionJudge {
public:
    /// Throws if a region has no spacing, and the options give none. Within `memory` bytes, thin places may
    /// be told apart less finely.
    RegionJudge(const std::vector<Region>& regions, const io::Units& units, const CoverageOptions& options,
                std::size_t memory = 256 << 20);

    /// Points in the files' coordinates, and their spacings as lengths.
    void add(const PointView& points, std::span<const float> spacings);
    void write_to(TallyWriter& tally) const;
    void add_from(TallyReader& tally);

    [[nodiscard]] Judgement finish() const;

private:
    struct Tally {
        Tally(const Region& region, double spacing, double most_cells_across);

        void add(const Vector3& point, double spacing);
        [[nodiscard]] bool looks_upright() const;
        [[nodiscard]] RegionCoverage judge(const CoverageOptions& options, Places& places) const;

        std::string name;
        double required;
        std::optional<bool> upright;
        RegionShape shape;
        PlanCells plan;
        Patches patches;
        double most_per_point;
        Surface surface;
        std::uint64_t points = 0;
    };

    void keep_to_memory();

    io::Units units_;
    CoverageOptions options_;
    std::size_t memory_;
    std::deque<Tally> tallies_;
};

/// Throws unless each region has a spacing, or the options give one. Returns the finest.
double finest_spacing(const std::vector<Region>& regions, const CoverageOptions& options);

}  // namespace pointcl::survey
