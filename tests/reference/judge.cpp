#include "reference/judge.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/core.h>

namespace reference {
namespace {

struct Query {
    std::size_t row;
    Point point;
    std::size_t self;
};

const Cloud& queries_of(const Judge& judge) {
    return judge.queries ? *judge.queries : judge.points;
}

template <class Check>
std::string first_fault(const Judge& judge, const Check& check) {
    const Cloud& queries = queries_of(judge);
    for (std::size_t row = 0; row < queries.size(); row += judge.stride) {
        const std::string fault = check(Query{row, queries[row], judge.queries ? nobody : row});
        if (!fault.empty()) return fmt::format("query {}: {}", row, fault);
    }
    return {};
}

/// Points that lie within rounding beyond the radius may count or not.
std::string count_fault(const Judge& judge, const Query& query, double radius, std::size_t count,
                        std::size_t cap = SIZE_MAX) {
    const double wider = radius + 2 * rounding(query.point, judge.origin, radius);
    const std::size_t least = std::min(cap, count_within(judge.points, query.point, radius, query.self));
    if (count == least ||
        (count > least && count <= count_within(judge.points, query.point, wider, query.self)))
        return {};
    return fmt::format("{} neighbours, not {}", count, least);
}

/// Whether these are the query's nearest neighbours, in order.
std::string row_fault(const Judge& judge, const Query& query, std::span<const std::int32_t> indices,
                      std::span<const float> distances) {
    if (indices.empty()) return {};
    if (std::set(indices.begin(), indices.end()).size() < indices.size()) return "an index repeats";
    if (!std::is_sorted(distances.begin(), distances.end())) return "the distances do not ascend";
    const std::vector<double> expected =
        nearest_distances(judge.points, query.point, indices.size(), query.self);
    for (std::size_t i = 0; i < indices.size(); ++i) {
        const auto index = static_cast<std::size_t>(indices[i]);
        if (index >= judge.points.size() || index == query.self)
            return fmt::format("index {} is no neighbour", indices[i]);
        for (const double truth : {expected.at(i), distance(query.point, judge.points[index])}) {
            if (std::abs(distances[i] - truth) <= rounding(query.point, judge.origin, truth)) continue;
            return fmt::format("neighbour {} (index {}) is at {}, not {}", i, index, distances[i], truth);
        }
    }
    return {};
}

}  // namespace

double rounding(const Point& query, const Point& origin, double distance) {
    return std::ldexp(reference::distance(query, origin) + 4 * distance, -23);
}

std::string Judge::knn(std::size_t k, std::span<const std::int32_t> indices, std::span<const float> distances,
                       double radius) const {
    if (indices.size() != k * queries_of(*this).size() || distances.size() != indices.size())
        return "wrong size";
    return first_fault(*this, [&](const Query& query) -> std::string {
        const auto row = indices.subspan(query.row * k, k);
        const auto lengths = distances.subspan(query.row * k, k);
        const auto found = static_cast<std::size_t>(std::find(row.begin(), row.end(), -1) - row.begin());
        for (std::size_t i = found; i < k; ++i) {
            const bool is_padding = is_valid(query.point) ? lengths[i] == infinity : std::isnan(lengths[i]);
            if (row[i] != -1 || !is_padding) return "wrong padding";
        }
        const std::string fault = count_fault(*this, query, radius, found, k);
        return fault.empty() ? row_fault(*this, query, row.first(found), lengths.first(found)) : fault;
    });
}

std::string Judge::lists(double radius, std::span<const std::int64_t> offsets,
                         std::span<const std::int32_t> indices, std::span<const float> distances) const {
    if (offsets.size() != queries_of(*this).size() + 1 || offsets.front() != 0 ||
        offsets.back() != std::ssize(indices) || !std::is_sorted(offsets.begin(), offsets.end()) ||
        distances.size() != indices.size()) {
        return "wrong offsets";
    }
    return first_fault(*this, [&](const Query& query) {
        const auto first = static_cast<std::size_t>(offsets[query.row]);
        const std::size_t found = offsets[query.row + 1] - first;
        const std::string fault = count_fault(*this, query, radius, found);
        return fault.empty()
                   ? row_fault(*this, query, indices.subspan(first, found), distances.subspan(first, found))
                   : fault;
    });
}

std::string Judge::counts(double radius, std::span<const std::int64_t> counts) const {
    if (counts.size() != queries_of(*this).size()) return "wrong size";
    return first_fault(
        *this, [&](const Query& query) { return count_fault(*this, query, radius, counts[query.row]); });
}

std::string Judge::density(std::size_t k, Measure measure, std::span<const float> values, bool once) const {
    if (values.size() != points.size()) return "wrong size";
    const Cloud places = once ? distinct(points) : Cloud();
    return first_fault(*this, [&](const Query& query) -> std::string {
        const double value = values[query.row];
        if (!is_valid(query.point)) return std::isnan(value) ? "" : "an invalid point has a value";
        std::vector<double> least = nearest_distances(once ? places : points, query.point, k + 1);
        least.erase(least.begin());  // itself
        std::vector<double> most = least;
        for (std::size_t i = 0; i < k; ++i) {
            const double slack = most[i] > 0 ? rounding(query.point, origin, most[i]) : 0;
            least[i] = std::max(0.0, least[i] - slack);
            most[i] += slack;
        }
        const double one = reference::density(least, measure), other = reference::density(most, measure);
        const double summing = std::ldexp(static_cast<double>(k) + 8, -24);
        if (value >= std::min(one, other) * (1 - summing) && value <= std::max(one, other) * (1 + summing))
            return {};
        return fmt::format("{} is not between {} and {}", value, one, other);
    });
}

}  // namespace reference
