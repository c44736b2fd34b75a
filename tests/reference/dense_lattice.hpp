#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

/// Layers on a dense grid, which visit every cell whether it is active or not.
namespace reference {

/// A grid for each cloud, in C order, and then one more cell that stands for all that lies outside them.
struct DenseGrid {
    std::vector<int> size;
    bool is_tetrahedral = false;
    std::size_t clouds = 1;
    std::vector<std::size_t> active;  ///< The cell of each site.

    DenseGrid(std::vector<int> sides, bool only_corner, std::span<const std::int32_t> coordinates,
              std::span<const std::int64_t> offsets);

    [[nodiscard]] std::size_t outside() const;
    [[nodiscard]] std::size_t cell(std::size_t cloud, std::span<const int> position) const;
    /// Whether a cell is in the lattice, and not only in the cube around a tetrahedron.
    [[nodiscard]] bool holds(std::size_t cell) const;
};

/// A row of channels for each cell.
struct Field {
    std::size_t channels = 0;
    std::vector<double> values;
};

/// From the rows of the sites, and one for all other cells.
Field spread(const DenseGrid& grid, std::span<const float> rows, std::span<const float> elsewhere);

/// The rows of the sites, and then the sum of all others.
std::vector<double> collect(const DenseGrid& grid, const Field& field);

struct Window {
    std::vector<std::vector<int>> starts;  ///< On each axis, where each output's first tap lies.
    std::vector<int> size;
    std::vector<int> dilation;
};

/// A tap of an output cell.
struct Link {
    std::size_t output;
    std::size_t tap;
    std::size_t input;
};

struct DenseLayer {
    std::size_t input_cells = 0;
    std::size_t output_cells = 0;
    std::vector<Link> links;

    DenseLayer(const DenseGrid& input, const DenseGrid& output, const Window& window);

    [[nodiscard]] DenseLayer transposed() const;

    /// The weights are [taps, inputs, outputs].
    [[nodiscard]] Field convolve(const Field& input, std::span<const float> weights,
                                 std::span<const float> bias) const;

    struct Gradients {
        Field input;
        std::vector<double> weights;
        std::vector<double> bias;
    };
    [[nodiscard]] Gradients convolve_backward(const Field& input, std::span<const float> weights,
                                              const Field& gradient) const;

    /// Cells of minus infinity take no part, and an output that reads only those gets 0.
    [[nodiscard]] Field max_pool(const Field& input) const;
    [[nodiscard]] Field max_pool_backward(const Field& input, const Field& gradient) const;
};

}  // namespace reference
