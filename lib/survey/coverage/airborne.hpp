#pragma once

#include "survey/coverage/count_grid.hpp"
#include "survey/coverage/footprint.hpp"
#include "survey/coverage/places.hpp"

namespace pointcl::survey {

/// Judges an airborne survey from its first returns. docs/coverage.md gives the method.
class PulseJudge {
public:
    /// The options have their defaults filled in. The boundary, if any, is in lengths.
    PulseJudge(const CoverageOptions& options, const io::Units& units, std::vector<RegionShape> boundary,
               Scratch& scratch, std::size_t memory, io::Warn warn);

    void add(const Cloud& batch);
    void write_to(TallyWriter& tally) const;
    void add_from(TallyReader& tally);

    /// `keep_going` is called now and then, and may throw.
    [[nodiscard]] Judgement finish(const std::function<void()>& keep_going);

    [[nodiscard]] const CountGrid& grid() const { return grid_; }
    /// Known after `finish`.
    [[nodiscard]] const Ground& ground() const { return ground_; }

private:
    struct Line {
        PulseDensity counts;
        Footprint footprint;
    };

    void add_lines(std::span<const std::int64_t> ids, std::span<const std::int64_t> of_pulses);
    Line* line(std::int64_t id);
    [[nodiscard]] double sweep(Places& places, const std::function<void()>& keep_going) const;

    const CoverageOptions& options_;
    io::Units units_;
    std::vector<RegionShape> boundary_;
    std::size_t memory_;
    io::Warn warn_;
    CountGrid grid_;
    Line all_;
    std::map<std::int64_t, Line> lines_;
    bool has_too_many_lines_ = false;
    std::uint64_t ignored_ = 0;
    std::vector<Vector2> pulses_;  ///< Of the batch in hand.
    Ground ground_;
};

}  // namespace pointcl::survey
