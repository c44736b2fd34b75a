#include "reference/dense_lattice.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

namespace reference {
namespace {

std::size_t volume(const std::vector<int>& size) {
    return std::accumulate(size.begin(), size.end(), std::size_t{1}, std::multiplies<>());
}

std::vector<int> position_of(std::size_t index, const std::vector<int>& size) {
    std::vector<int> position(size.size());
    for (std::size_t axis = size.size(); axis-- > 0;) {
        const auto side = static_cast<std::size_t>(size[axis]);
        position[axis] = static_cast<int>(index % side);
        index /= side;
    }
    return position;
}

bool is_in_corner(const std::vector<int>& position, int side) {
    return std::accumulate(position.begin(), position.end(), 0) < side;
}

Field zeros(std::size_t cells, std::size_t channels) {
    return {channels, std::vector<double>(cells * channels)};
}

/// For each value of the output, the index of the first greatest value that it reads, or -1.
std::vector<std::int64_t> winners_of(const DenseLayer& layer, const Field& input) {
    std::vector<std::int64_t> winners(layer.output_cells * input.channels, -1);
    std::vector<double> best(winners.size(), -HUGE_VAL);
    for (const Link& link : layer.links) {
        for (std::size_t c = 0; c < input.channels; ++c) {
            const std::size_t from = link.input * input.channels + c;
            const std::size_t to = link.output * input.channels + c;
            if (input.values[from] <= best[to]) continue;
            best[to] = input.values[from];
            winners[to] = static_cast<std::int64_t>(from);
        }
    }
    return winners;
}

}  // namespace

DenseGrid::DenseGrid(std::vector<int> sides, bool only_corner, std::span<const std::int32_t> coordinates,
                     std::span<const std::int64_t> offsets)
    : size(std::move(sides)), is_tetrahedral(only_corner), clouds(offsets.size() - 1) {
    for (std::size_t cloud = 0; cloud < clouds; ++cloud) {
        while (std::cmp_less(active.size(), offsets[cloud + 1])) {
            active.push_back(cell(cloud, coordinates.subspan(active.size() * size.size(), size.size())));
        }
    }
}

std::size_t DenseGrid::outside() const {
    return clouds * volume(size);
}

std::size_t DenseGrid::cell(std::size_t cloud, std::span<const int> position) const {
    std::size_t index = cloud;
    for (std::size_t axis = 0; axis < size.size(); ++axis) {
        if (position[axis] < 0 || position[axis] >= size[axis]) return outside();
        index = index * static_cast<std::size_t>(size[axis]) + static_cast<std::size_t>(position[axis]);
    }
    return index;
}

bool DenseGrid::holds(std::size_t cell) const {
    return !is_tetrahedral || is_in_corner(position_of(cell, size), size[0]);
}

Field spread(const DenseGrid& grid, std::span<const float> rows, std::span<const float> elsewhere) {
    Field field = zeros(grid.outside() + 1, elsewhere.size());
    for (std::size_t i = 0; i < field.values.size(); ++i) field.values[i] = elsewhere[i % field.channels];
    for (std::size_t i = 0; i < rows.size(); ++i) {
        field.values[grid.active[i / field.channels] * field.channels + i % field.channels] = rows[i];
    }
    return field;
}

std::vector<double> collect(const DenseGrid& grid, const Field& field) {
    std::vector<std::size_t> row_of(grid.outside() + 1, grid.active.size());
    for (std::size_t row = 0; row < grid.active.size(); ++row) row_of[grid.active[row]] = row;
    std::vector<double> rows((grid.active.size() + 1) * field.channels);
    for (std::size_t i = 0; i < field.values.size(); ++i) {
        rows[row_of[i / field.channels] * field.channels + i % field.channels] += field.values[i];
    }
    return rows;
}

DenseLayer::DenseLayer(const DenseGrid& input, const DenseGrid& output, const Window& window)
    : input_cells(input.outside() + 1), output_cells(output.outside() + 1) {
    std::vector<std::vector<int>> taps;
    for (std::size_t i = 0; i < volume(window.size); ++i) {
        std::vector<int> tap = position_of(i, window.size);
        if (!input.is_tetrahedral || is_in_corner(tap, window.size[0])) taps.push_back(std::move(tap));
    }
    std::vector<int> read(input.size.size());
    for (std::size_t cell = 0; cell < output.outside(); ++cell) {
        const std::vector<int> position = position_of(cell, output.size);
        for (std::size_t tap = 0; tap < taps.size(); ++tap) {
            for (std::size_t axis = 0; axis < read.size(); ++axis) {
                read[axis] = window.starts[axis][static_cast<std::size_t>(position[axis])] +
                             taps[tap][axis] * window.dilation[axis];
            }
            links.push_back({cell, tap, input.cell(cell / volume(output.size), read)});
        }
    }
    for (std::size_t tap = 0; tap < taps.size(); ++tap)
        links.push_back({output.outside(), tap, input.outside()});
}

DenseLayer DenseLayer::transposed() const {
    DenseLayer layer = *this;
    std::swap(layer.input_cells, layer.output_cells);
    for (Link& link : layer.links) std::swap(link.input, link.output);
    return layer;
}

Field DenseLayer::convolve(const Field& input, std::span<const float> weights,
                           std::span<const float> bias) const {
    const std::size_t outputs = bias.size();
    Field output = zeros(output_cells, outputs);
    for (std::size_t i = 0; i < output.values.size(); ++i) output.values[i] = bias[i % outputs];
    for (const Link& link : links) {
        for (std::size_t i = 0; i < input.channels; ++i) {
            const double value = input.values[link.input * input.channels + i];
            const std::size_t row = (link.tap * input.channels + i) * outputs;
            for (std::size_t o = 0; o < outputs; ++o) {
                output.values[link.output * outputs + o] += value * weights[row + o];
            }
        }
    }
    return output;
}

DenseLayer::Gradients DenseLayer::convolve_backward(const Field& input, std::span<const float> weights,
                                                    const Field& gradient) const {
    const std::size_t outputs = gradient.channels;
    Gradients found{zeros(input_cells, input.channels), std::vector<double>(weights.size()),
                    std::vector<double>(outputs)};
    for (std::size_t i = 0; i < gradient.values.size(); ++i) found.bias[i % outputs] += gradient.values[i];
    for (const Link& link : links) {
        for (std::size_t i = 0; i < input.channels; ++i) {
            const double value = input.values[link.input * input.channels + i];
            const std::size_t row = (link.tap * input.channels + i) * outputs;
            double sum = 0;
            for (std::size_t o = 0; o < outputs; ++o) {
                sum += gradient.values[link.output * outputs + o] * weights[row + o];
                found.weights[row + o] += gradient.values[link.output * outputs + o] * value;
            }
            found.input.values[link.input * input.channels + i] += sum;
        }
    }
    return found;
}

Field DenseLayer::max_pool(const Field& input) const {
    Field output{input.channels};
    for (const std::int64_t winner : winners_of(*this, input)) {
        output.values.push_back(winner < 0 ? 0 : input.values[static_cast<std::size_t>(winner)]);
    }
    return output;
}

Field DenseLayer::max_pool_backward(const Field& input, const Field& gradient) const {
    Field found = zeros(input_cells, input.channels);
    const std::vector<std::int64_t> winners = winners_of(*this, input);
    for (std::size_t i = 0; i < winners.size(); ++i) {
        if (winners[i] >= 0) found.values[static_cast<std::size_t>(winners[i])] += gradient.values[i];
    }
    return found;
}

}  // namespace reference
