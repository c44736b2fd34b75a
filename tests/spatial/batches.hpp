#pragma once

#include <random>
#include <span>

#include "reference/sampling.hpp"
#include "spatial/searches.hpp"

namespace pointcl::test {

using Clouds = std::vector<reference::Cloud>;

inline constexpr Vector3 site{500'000, 5'000'000, 100};

/// A bent sheet near `site`, in steps of 1/64. So float32 holds every squared distance exactly, and ties are
/// common. Some points repeat, and a few are invalid.
inline reference::Cloud stepped_cloud(std::size_t count, unsigned seed = 1) {
    reference::Cloud points = reference::even_cloud(count, seed);
    std::mt19937 random(seed);
    for (std::size_t row = 0; row < count; ++row) {
        const auto [u, v, w] = points[row];
        points[row] = {4 * u, 3 * v, std::sin(5 * u) + 0.1 * w};
        for (std::size_t axis = 0; axis < 3; ++axis)
            points[row][axis] = site[axis] + std::round(64 * points[row][axis]) / 64;
        const auto kind = random() % 100;
        if (kind < 15) points[row] = points[random() % (row + 1)];
        if (kind > 96) points[row][kind % 3] = kind == 99 ? -reference::infinity : std::nan("");
    }
    return points;
}

/// An ordinary cloud among empty, single, invalid, coincident and flat ones.
inline Clouds odd_clouds(std::size_t count) {
    return {{},
            {site},
            stepped_cloud(count),
            reference::Cloud(3, {NAN, 0, 0}),
            reference::Cloud(9, site),
            reference::lattice(5, 4, 1, 0.25, site),
            {}};
}

inline Batch batch_of(const Clouds& clouds, const Context& context = shared_context(),
                      const Vector3& origin = site) {
    reference::Cloud all;
    Offsets offsets{0};
    for (const reference::Cloud& cloud : clouds) {
        all.insert(all.end(), cloud.begin(), cloud.end());
        offsets.push_back(std::ssize(all));
    }
    return {Points(context, PointView(all), origin), offsets};
}

/// Joins what `answer` gives for each cloud's number, as rows of the whole batch.
template <class Answer>
Indices batch_rows(const Clouds& clouds, const Answer& answer) {
    Indices all;
    std::int32_t first = 0;
    for (std::size_t cloud = 0; cloud < clouds.size(); ++cloud) {
        for (const std::int32_t row : answer(cloud)) all.push_back(row < 0 ? -1 : first + row);
        first += static_cast<std::int32_t>(clouds[cloud].size());
    }
    return all;
}

/// The same, for an answer to each query in its own cloud.
template <class Answer>
Indices query_rows(const Clouds& clouds, const Clouds& queries, const Answer& answer) {
    return batch_rows(clouds, [&](std::size_t cloud) {
        Indices rows;
        for (const reference::Point& query : queries[cloud])
            std::ranges::copy(answer(clouds[cloud], query), std::back_inserter(rows));
        return rows;
    });
}

inline Indices rows_of(const Array& array) {
    return array.download<std::int32_t>();
}

/// How many distances are not those from each query to the points that its indices name.
inline std::size_t wrong_distances(const Neighbors& found, const Clouds& clouds, const Clouds& queries) {
    reference::Cloud points, asking;
    for (const reference::Cloud& cloud : clouds) points.insert(points.end(), cloud.begin(), cloud.end());
    for (const reference::Cloud& cloud : queries) asking.insert(asking.end(), cloud.begin(), cloud.end());
    const Indices indices = rows_of(found.indices());
    const Floats distances = found.distances().download<float>();
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < indices.size(); ++i) {
        const reference::Point& query = asking[i / found.indices().shape()[1]];
        if (!reference::is_valid(query)) {
            wrong += !std::isnan(distances[i]);
        } else if (indices[i] < 0) {
            wrong += !std::isinf(distances[i]);
        } else {
            wrong += distances[i] != doctest::Approx(reference::distance(query, points[indices[i]]));
        }
    }
    return wrong;
}

}  // namespace pointcl::test
