#include "reference/features.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <random>
#include <set>

#include <fmt/core.h>

namespace reference {
namespace {

bool is_valid_row(const Table& rows, std::size_t row) {
    double squared = 0;
    for (std::size_t c = 0; c < rows.width; ++c) squared += rows.at(row, c) * rows.at(row, c);
    return squared <= 1e36;
}

double row_distance(const Table& rows, std::size_t one, std::size_t other) {
    double squared = 0;
    for (std::size_t c = 0; c < rows.width; ++c) squared += std::pow(rows.at(one, c) - rows.at(other, c), 2);
    return std::sqrt(squared);
}

bool names_a_row(const Table& rows, std::int32_t index) {
    return index >= 0 && static_cast<std::size_t>(index) < rows.count;
}

bool rows_are_equal(const Table& rows, std::size_t one, std::size_t other) {
    return row_distance(rows, one, other) == 0;
}

std::string neighbors_fault(const Table& features, std::size_t query, std::size_t begin, std::size_t end,
                            std::span<const std::int32_t> indices, std::span<const float> distances) {
    const bool is_valid = is_valid_row(features, query);
    std::vector<std::pair<double, std::size_t>> nearest;
    for (std::size_t row = begin; row < end && is_valid; ++row) {
        if (row != query && is_valid_row(features, row))
            nearest.emplace_back(row_distance(features, query, row), row);
    }
    std::ranges::sort(nearest);
    std::set<std::size_t> seen;
    for (std::size_t i = 0; i < indices.size(); ++i) {
        if (i >= nearest.size()) {
            const bool is_padding = is_valid ? std::isinf(distances[i]) : std::isnan(distances[i]);
            if (indices[i] != -1 || !is_padding) return fmt::format("slot {} is not padding", i);
            continue;
        }
        const auto row = static_cast<std::size_t>(indices[i]);
        if (row < begin || row >= end || row == query || !seen.insert(row).second) {
            return fmt::format("slot {} cannot hold {}", i, indices[i]);
        }
        const auto [distance, wanted] = nearest[i];
        const double slack = 2e-6 * distance;
        if (!(std::abs(row_distance(features, query, row) - distance) <= slack) ||
            !(std::abs(distances[i] - distance) <= slack) ||
            (row != wanted && rows_are_equal(features, row, wanted))) {
            return fmt::format("slot {} holds {} at {}, not {} at {}", i, row, distances[i], wanted,
                               distance);
        }
    }
    return "";
}

}  // namespace

Table random_table(std::size_t count, std::size_t width, unsigned seed) {
    std::mt19937 random(seed);
    std::uniform_real_distribution<float> value(-1, 1);
    Table rows{count, width, std::vector<float>(count * width)};
    std::ranges::generate(rows.values, [&] { return value(random); });
    return rows;
}

std::string Product::fault(std::span<const float> found) const {
    if (found.size() != left.count / max_of_rows * right.width) return "wrong size";
    for (std::size_t i = 0; i < found.size(); ++i) {
        const std::size_t run = i / right.width;
        const std::size_t column = i % right.width;
        double best = -HUGE_VAL;
        double magnitude = 1;
        for (std::size_t row = run * max_of_rows; row < (run + 1) * max_of_rows; ++row) {
            double sum = bias.empty() ? 0 : bias[column];
            double terms = 0;
            for (std::size_t step = 0; step < left.width; ++step) {
                sum += left.at(row, step) * right.at(step, column);
                terms += std::abs(left.at(row, step) * right.at(step, column));
            }
            best = std::max(best, sum < 0 ? sum * negative_slope : sum);
            magnitude = std::max(magnitude, terms);
        }
        if (!(std::abs(found[i] - best) <= 8 * FLT_EPSILON * magnitude)) {
            return fmt::format("row {}, column {} is {}, not {}", run, column, found[i], best);
        }
    }
    return "";
}

std::string feature_knn_fault(const Table& features, const std::vector<std::int64_t>& offsets, std::size_t k,
                              std::span<const std::int32_t> indices, std::span<const float> distances) {
    if (indices.size() != features.count * k || distances.size() != indices.size()) return "wrong size";
    for (std::size_t cloud = 0; cloud + 1 < offsets.size(); ++cloud) {
        const auto begin = static_cast<std::size_t>(offsets[cloud]);
        const auto end = static_cast<std::size_t>(offsets[cloud + 1]);
        for (std::size_t query = begin; query < end; ++query) {
            const std::string fault = neighbors_fault(
                features, query, begin, end, indices.subspan(query * k, k), distances.subspan(query * k, k));
            if (!fault.empty()) return fmt::format("row {}: {}", query, fault);
        }
    }
    return "";
}

std::string grouping_fault(const Table& features, std::span<const std::int32_t> indices,
                           std::span<const float> found) {
    if (found.size() != indices.size() * features.width) return "wrong size";
    for (std::size_t i = 0; i < found.size(); ++i) {
        const std::int32_t index = indices[i / features.width];
        const double wanted = names_a_row(features, index) ? features.at(index, i % features.width) : 0;
        if (found[i] != wanted) return fmt::format("value {} is {}, not {}", i, found[i], wanted);
    }
    return "";
}

std::string interpolation_fault(const Table& features, std::size_t k, std::span<const std::int32_t> indices,
                                std::span<const float> distances, std::span<const float> found) {
    if (found.size() != indices.size() / k * features.width) return "wrong size";
    for (std::size_t i = 0; i < found.size(); ++i) {
        const std::size_t query = i / features.width;
        double sum = 0;
        double weights = 0;
        for (std::size_t slot = query * k; slot < (query + 1) * k; ++slot) {
            if (!names_a_row(features, indices[slot])) continue;
            const double weight = 1 / (std::pow(distances[slot], 2) + 1e-8);
            sum += weight * features.at(indices[slot], i % features.width);
            weights += weight;
        }
        const bool is_right = weights > 0 ? std::abs(found[i] - sum / weights) <= 1e-5 : std::isnan(found[i]);
        if (!is_right) return fmt::format("value {} is {}, not {}", i, found[i], sum / weights);
    }
    return "";
}

}  // namespace reference
