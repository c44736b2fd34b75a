#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <pointcl/network.hpp>

#include "nn/sliced/site.hpp"

namespace pointcl::nn {

/// Runs a sparse segmenter on an input that arrives in slices along x: the dependency-aware inference of Liu,
/// Li and Gruteser (2019). Each layer computes the rows that the slices so far determine, each row once, and
/// with the bits that `infer` gives it. The memory is kept from one input to the next.
class POINTCL_API SlicedInference {
public:
    /// The most that a coordinate may be, either way.
    static constexpr std::int32_t most_coordinate = 1 << 16;

    /// Throws unless it is a segmenter without pooling, on a cubic grid of three dimensions without a size.
    explicit SlicedInference(const Network& network);
    SlicedInference(SlicedInference&&) noexcept;
    ~SlicedInference();

    /// Forgets the input so far. It is needed after an error, too.
    void restart();

    /// Takes all the sites between the last end and this one, ascending, with their finite features. The last
    /// slice ends at `lattice_end`. Returns the further rows of the output that are now determined.
    std::vector<float> add(std::span<const SiteKey> sites, std::span<const float> features, std::int32_t end);

    /// The rows that all layers together have been run on since the restart.
    [[nodiscard]] std::size_t computed_rows() const;

private:
    class Pass;
    std::unique_ptr<Pass> pass_;
};

}  // namespace pointcl::nn
