#pragma once

#include <pointcl/coverage.hpp>

#include "survey/coverage/cell_set.hpp"

namespace pointcl::survey {

struct Judgement {
    Coverage coverage;
    std::vector<CellSet> outlines;  ///< Of its places, as lengths.
    io::Units units;
};

/// Counts voids or thin places, and keeps the largest.
class Places {
public:
    /// Outlines get coarser where they would take more than `memory` bytes.
    Places(std::size_t most, std::size_t memory) : most_(most), room_(memory / sizeof(CellRun)) {}

    /// Its positions are lengths.
    void add(Place place, CellSet outline);
    /// The judgement must have its units.
    void move_to(Judgement& judgement);

private:
    struct Found {
        Place place;
        CellSet outline;
    };

    void keep_largest();

    std::size_t most_;
    std::size_t room_;
    std::size_t runs_ = 0;
    std::size_t runs_each_ = SIZE_MAX;
    std::uint64_t count_ = 0;
    double area_ = 0;
    std::vector<Found> found_;
};

/// For comparing a figure with one that it should just reach.
inline bool reaches(double value, double required) {
    return value >= required * (1 - 1e-6);
}

}  // namespace pointcl::survey
