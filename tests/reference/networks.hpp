#pragma once

#include <cstddef>
#include <vector>

#include "reference/checkpoints.hpp"
#include "reference/sampling.hpp"

/// PointNet++ and DGCNN as their authors define them: edge by edge, with no batch norm folded.
namespace reference {

using Channels = std::vector<double>;
using Features = std::vector<Channels>;  ///< A row for each point.

/// Whom a network samples and joins. These answers are exact; a test of shortcuts overrides them.
/// Levels and stages count from 0.
class Neighborhoods {
public:
    virtual ~Neighborhoods() = default;

    virtual Rows centres(std::size_t level, const Cloud& points, std::size_t count);
    virtual std::vector<Rows> balls(std::size_t level, const Cloud& points, const Rows& centres,
                                    const NetworkDesign::Scale& scale);
    /// For each fine point, the rows of the coarse points that it blends. -1 names none.
    virtual std::vector<Rows> sources(std::size_t level, const Cloud& fine, const Cloud& coarse);
    /// For each point, itself and its k - 1 nearest in `features`. A transform net counts as stage 0.
    virtual std::vector<Rows> graph(std::size_t stage, const Cloud& positions, const Features& features,
                                    std::size_t k);
};

/// One row from a classifier, and one for each point from a segmenter.
Features forward(const NetworkDesign& design, const Tensors& tensors, const Features& input,
                 std::size_t category, Neighborhoods& neighborhoods);

}  // namespace reference
