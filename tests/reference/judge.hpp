#pragma once

#include <string>

#include "reference/neighbors.hpp"

namespace reference {

/// Compares answers with the reference. Each method describes the first fault, or returns "" for none.
/// It allows for the rounding of float32 offsets from `origin`, and for nothing else.
struct Judge {
    const Cloud& points;
    Point origin;
    const Cloud* queries = nullptr;  ///< Without them, each point asks for the others.
    std::size_t stride = 1;          ///< Looks at every stride-th query.

    [[nodiscard]] std::string knn(std::size_t k, std::span<const std::int32_t> indices,
                                  std::span<const float> distances, double radius = infinity) const;
    [[nodiscard]] std::string lists(double radius, std::span<const std::int64_t> offsets,
                                    std::span<const std::int32_t> indices,
                                    std::span<const float> distances) const;
    [[nodiscard]] std::string counts(double radius, std::span<const std::int64_t> counts) const;
    /// With `once`, coincident points count once.
    [[nodiscard]] std::string density(std::size_t k, Measure measure, std::span<const float> values,
                                      bool once = false) const;
};

/// How far rounding can move a distance from `query`.
double rounding(const Point& query, const Point& origin, double distance);

}  // namespace reference
