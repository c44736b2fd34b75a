#pragma once

#include <optional>

#include "survey/live/tree.hpp"

namespace pointcl::survey::live {

/// Thins the site for the page: one point in each cell of a grid that fills at least half the budget. The
/// grid shares the tree's planes, and leaves remember their choice, so only those that changed are looked at.
class Sampler {
public:
    struct Pick {
        const Node* leaf;
        Mask points;
    };
    struct Sample {
        std::vector<Pick> picks;
        std::size_t size = 0;
        double cell = 0;  ///< The longest side of a cell; 0 if no point was dropped.
    };

    explicit Sampler(std::size_t budget) : budget_(budget) {}

    Sample sample(Node* tree);

private:
    std::size_t budget_;
    std::optional<int> rank_;  ///< Planes of this rank and above divide the cells.
};

}  // namespace pointcl::survey::live
