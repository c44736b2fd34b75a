#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

/// Judges of operations on rows of features. Each describes the first fault, or returns "" for none.
namespace reference {

struct Table {
    std::size_t count = 0;
    std::size_t width = 0;
    std::vector<float> values;

    [[nodiscard]] double at(std::size_t row, std::size_t column) const {
        return values[row * width + column];
    }
};

/// From -1 to 1.
Table random_table(std::size_t count, std::size_t width, unsigned seed = 1);

struct Product {
    Table left;
    Table right;
    std::vector<float> bias;  ///< May be empty.
    float negative_slope = 1;
    std::size_t max_of_rows = 1;

    [[nodiscard]] std::string fault(std::span<const float> found) const;
};

/// Of the k nearest other rows within each cloud. Among rows that are equal, the lowest must come first.
std::string feature_knn_fault(const Table& features, const std::vector<std::int64_t>& offsets, std::size_t k,
                              std::span<const std::int32_t> indices, std::span<const float> distances);

std::string grouping_fault(const Table& features, std::span<const std::int32_t> indices,
                           std::span<const float> found);

std::string interpolation_fault(const Table& features, std::size_t k, std::span<const std::int32_t> indices,
                                std::span<const float> distances, std::span<const float> found);

}  // namespace reference
