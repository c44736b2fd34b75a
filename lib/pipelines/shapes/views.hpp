#pragma once

#include <functional>

#include "pipelines/shapes/sample.hpp"
#include "survey/simulate/random.hpp"

namespace pointcl::survey {

/// Where a sample lies on the grid for one look at it.
struct View {
    std::array<Vector3, 3> matrix{};  ///< Its rows. It gives sites. A film has no use for it.
    std::array<double, 4> shift{};    ///< In sites.
};

/// The most sites across that a shape or a drawing can be, and still lie in the grid.
double room_in(const SparseInput& input);

View training_view(const SparseInput& input, Random random);

/// The same for every file, so that a result depends on the sample alone.
View fold_view(const SparseInput& input, std::size_t fold);

/// Moves the samples on the host. The result makes their sites on a device, a cloud for each.
std::function<Voxels(const Context&)> place(const SharedSamples& samples, const std::vector<View>& views,
                                            const SiteGrid& grid);

}  // namespace pointcl::survey
