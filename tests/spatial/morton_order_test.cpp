#include <numeric>
#include <set>

#include "spatial/batches.hpp"
#include "spatial/scans.hpp"

namespace pointcl::test {
namespace {

/// A cloud's valid rows along the curve. It is sorted alone, since the rest of a batch must not matter.
Indices curve_of(const reference::Cloud& cloud) {
    Indices rows = rows_of(morton_sample(MortonOrder(batch_of({cloud})), cloud.size()));
    std::erase(rows, -1);
    return rows;
}

/// What `answer` finds for a row among the points of its window, or -1 for each of k if it has none.
template <class Answer>
Indices in_window(const reference::Cloud& cloud, const Indices& curve, std::int32_t row, std::ptrdiff_t width,
                  int k, bool with_self, const Answer& answer) {
    const auto position = std::ranges::find(curve, row) - curve.begin();
    Indices found(k, -1);
    if (position == std::ssize(curve)) return found;
    const auto first =
        std::max<std::ptrdiff_t>(0, std::min(position - width / 2, std::ssize(curve) - 1 - width));
    Indices rows(curve.begin() + first, curve.begin() + std::min(first + width + 1, std::ssize(curve)));
    if (!with_self) std::erase(rows, row);
    std::ranges::sort(rows);
    reference::Cloud window;
    for (const std::int32_t other : rows) window.push_back(cloud[other]);
    std::ranges::transform(answer(window, cloud[row]), found.begin(),
                           [&](std::int32_t i) { return i < 0 ? -1 : rows[i]; });
    return found;
}

void check_window_knn(const Clouds& clouds, int width, int k, bool shifted = false) {
    const Indices expected = batch_rows(clouds, [&](std::size_t cloud) {
        const Indices curve = curve_of(clouds[cloud]);
        const auto nearest = [&](const auto& window, const auto& point) {
            return reference::nearest_rows(window, point, k);
        };
        Indices rows;
        for (std::int32_t row = 0; row < std::ssize(clouds[cloud]); ++row)
            std::ranges::copy(in_window(clouds[cloud], curve, row, std::max(width, k), k, false, nearest),
                              std::back_inserter(rows));
        return rows;
    });
    for (const std::string& layout : layouts) {
        INFO(layout, ", width ", width);
        const Neighbors found =
            window_knn(MortonOrder(batch_of(clouds, shared_context(layout)), {shifted}), width, {k});
        CHECK(rows_of(found.indices()) == expected);
        CHECK(wrong_distances(found, clouds, clouds) == 0);
    }
}

/// The centres are each cloud's first rows, valid or not, and -1 where it has too few.
void check_window_balls(const Clouds& clouds, std::size_t count, int width, const BallOptions& options,
                        bool shifted = false) {
    const auto centres_of = [&](std::size_t cloud) {
        Indices rows(std::min(count, clouds[cloud].size()));
        std::iota(rows.begin(), rows.end(), 0);
        rows.resize(count, -1);
        return rows;
    };
    const Indices expected = batch_rows(clouds, [&](std::size_t cloud) {
        const Indices curve = curve_of(clouds[cloud]);
        const auto ball = [&](const auto& window, const auto& centre) {
            return reference::ball(window, centre, options.radius, options.k);
        };
        Indices rows;
        for (const std::int32_t row : centres_of(cloud))
            std::ranges::copy(in_window(clouds[cloud], curve, row, width, options.k, true, ball),
                              std::back_inserter(rows));
        return rows;
    });
    for (const std::string& layout : layouts) {
        INFO(layout, ", width ", width);
        const Context& context = shared_context(layout);
        const Array centres = Array::upload(context, batch_rows(clouds, centres_of), {clouds.size(), count});
        CHECK(rows_of(window_ball_query(MortonOrder(batch_of(clouds, context), {shifted}), centres, width,
                                        options)) == expected);
    }
}

/// Checks the samples, and the way back from them.
void check_samples(const Clouds& clouds, std::size_t count) {
    Clouds sampled;
    Indices nearest;
    const Indices picks = batch_rows(clouds, [&](std::size_t cloud) {
        const reference::Cloud& points = clouds[cloud];
        const Indices curve = curve_of(points);
        const std::size_t taken = std::min(count, curve.size());
        std::vector<std::size_t> positions;
        Indices rows(count, -1), upsampled(3 * points.size(), -1);
        reference::Cloud& samples = sampled.emplace_back(count);
        for (std::size_t i = 0; i < taken; ++i) {
            positions.push_back((i * curve.size() + taken - 1) / taken);
            rows[i] = curve[positions.back()];
            samples[i] = points[rows[i]];
        }
        for (std::size_t position = 0; position < curve.size(); ++position) {
            const auto next = std::ranges::upper_bound(positions, position) - positions.begin();
            const auto first = std::max<std::ptrdiff_t>(0, std::min(next - 2, std::ssize(positions) - 4));
            const reference::Cloud four(samples.begin() + first,
                                        samples.begin() + std::min(first + 4, std::ssize(positions)));
            std::ranges::transform(reference::nearest_rows(four, points[curve[position]], 3),
                                   &upsampled[3 * curve[position]], [&](std::int32_t i) {
                                       return i < 0 ? -1
                                                    : static_cast<std::int32_t>(cloud * count + first + i);
                                   });
        }
        nearest.insert(nearest.end(), upsampled.begin(), upsampled.end());
        return rows;
    });
    for (const std::string& layout : layouts) {
        INFO(layout, ", count ", count);
        const MortonOrder order(batch_of(clouds, shared_context(layout)));
        CHECK(rows_of(morton_sample(order, count)) == picks);
        const Neighbors found = morton_upsample(order, count);
        CHECK(rows_of(found.indices()) == nearest);
        CHECK(wrong_distances(found, sampled, clouds) == 0);
    }
}

/// The share of a window search's neighbours that lie beyond the true k-th. None may be there twice.
double false_ratio(const reference::Cloud& points, std::size_t width, bool shifted) {
    constexpr int k = 19;
    const Batch batch(Points(shared_context(), PointView(points)));
    const Floats exact = knn(batch, batch, {k + 1}).distances().download<float>();  // with the point itself
    const Neighbors found = window_knn(MortonOrder(batch, {shifted}), width, {k});
    const Floats distances = found.distances().download<float>();
    const Indices rows = rows_of(found.indices());
    std::size_t wrong = 0, repeats = 0;
    for (std::size_t first = 0; first < rows.size(); first += k) {
        for (std::size_t i = first; i < first + k; ++i)
            wrong += distances[i] > exact[first / k * (k + 1) + k];
        repeats += k - std::set(&rows[first], &rows[first] + k).size();
    }
    CHECK(repeats == 0);
    return static_cast<double>(wrong) / static_cast<double>(rows.size());
}

}  // namespace

TEST_SUITE("small") {
    TEST_CASE("the Morton sampler follows EdgePC's example") {
        // Their codes are 185, 23, 114, 0 and 67.
        const reference::Cloud points{{3, 6, 2}, {1, 3, 1}, {4, 3, 2}, {0, 0, 0}, {5, 1, 0}};
        const MortonOrder order(batch_of({points}, shared_context(), {}));
        CHECK(rows_of(morton_sample(order, 6)) == Indices{3, 1, 4, 2, 0, -1});
        CHECK(rows_of(morton_sample(order, 3)) == Indices{3, 4, 0});
    }

    TEST_CASE("Morton samples and windows of a few points") {
        const Clouds clouds{{}, stepped_cloud(70), {site}};
        check_samples(clouds, 9);
        check_window_knn(clouds, 7, 3);
        check_window_knn(clouds, 70, 3, true);
        check_window_balls(clouds, 6, 70, {1, 5}, true);
    }
}

TEST_CASE("(2, 3, 4) has place 282 on a full grid's curve") {
    const reference::Cloud grid = reference::lattice(8, 8, 8, 1, site);
    CHECK(grid[curve_of(grid)[282]] == reference::Point{site[0] + 2, site[1] + 3, site[2] + 4});
}

TEST_CASE("a Morton order ascends by code, and then by row") {
    for (const std::size_t count : {3000, 50'000}) {
        reference::Cloud points = reference::even_cloud(count);
        points[0] = {};
        std::vector<std::uint64_t> codes;
        for (reference::Point& point : points) {
            const auto cell = [&](std::size_t axis) { return static_cast<std::uint32_t>(50 * point[axis]); };
            codes.push_back(reference::morton_code(cell(0), cell(1), cell(2)));
            point = {site[0] + cell(0), site[1] + cell(1), site[2] + cell(2)};
        }
        Indices expected(count);
        std::iota(expected.begin(), expected.end(), 0);
        std::ranges::stable_sort(expected, {}, [&](std::int32_t row) { return codes[row]; });
        CHECK(curve_of(points) == expected);
    }
}

TEST_CASE("Morton samples of odd and large clouds") {
    for (const std::size_t count : {1, 3, 100, 2000}) check_samples(odd_clouds(1000), count);
    check_samples({stepped_cloud(100), stepped_cloud(40'000)}, 777);
}

TEST_CASE("windows in odd clouds") {
    for (const int width : {0, 33, 80}) {
        check_window_knn(odd_clouds(1000), width, 19);
        check_window_balls(odd_clouds(1000), 200, width, {0.5, 16});
    }
}

TEST_CASE("a window as wide as the cloud is exact") {
    for (const bool shifted : {false, true}) {
        check_window_knn(odd_clouds(300), INT32_MAX, 19, shifted);
        check_window_knn(odd_clouds(300), 300, 45, shifted);
        check_window_balls(odd_clouds(300), 100, 300, {1, 100}, shifted);
    }
}

TEST_CASE("a shifted order only adds to a ball, and nothing twice") {
    constexpr std::size_t k = 100;
    const Batch batch = batch_of({stepped_cloud(2000)});
    const MortonOrder both(batch, {.shifted = true});
    const Array centres = morton_sample(both, 300);
    const Indices plain = rows_of(window_ball_query(MortonOrder(batch), centres, 32, {0.25, k}));
    const Indices wider = rows_of(window_ball_query(both, centres, 32, {0.25, k}));
    const Indices exact = rows_of(ball_query(batch, select(batch, centres), {0.25, k}));
    for (std::size_t first = 0; first < exact.size(); first += k) {
        const auto members = [&](const Indices& balls) { return std::set(&balls[first], &balls[first] + k); };
        Indices padded(k, wider[first]);
        std::ranges::copy(members(wider), padded.begin());
        REQUIRE(std::equal(padded.begin(), padded.end(), &wider[first]));
        REQUIRE(std::ranges::includes(members(wider), members(plain)));
        REQUIRE(std::ranges::includes(members(exact), members(wider)));
    }
    CHECK(wider != plain);
}

TEST_CASE("a stray point does not collapse the Morton grid") {
    for (const std::size_t count : {4000, 40'000}) {
        reference::Cloud points = reference::even_cloud(count);
        const double clean = false_ratio(points, 64, false);
        points.front() = {-500'000, -5'000'000, 0};
        points.back() = {0, 300, 0};
        CHECK(false_ratio(points, 64, false) < clean + 0.05);
    }
}

TEST_CASE("two windows find more than one of twice the width" * doctest::skip(real_data().empty())) {
    reference::Cloud points = real_scan("bun000.ply");
    for (const std::size_t count : {points.size(), std::size_t{8192}}) {
        points.resize(count);
        CHECK(false_ratio(points, 64, true) < 0.6 * false_ratio(points, 128, false));
    }
}

TEST_CASE("a Morton order takes empty input, and names a bad argument") {
    const MortonOrder none(batch_of({}), {.shifted = true}), one(batch_of({{site}}));
    CHECK(window_ball_query(none, morton_sample(none, 4), 8).shape() == Shape{0, 32});
    CHECK(window_knn(none, 8, {3}).indices().shape() == Shape{0, 3});
    CHECK(rows_of(morton_upsample(one, 0).indices()) == Indices(3, -1));
    CHECK(rows_of(window_ball_query(one, Array::upload(shared_context(), Indices{7}, {1, 1}), 8, {.k = 1})) ==
          Indices{-1});
    check_error([&] { window_knn(one, 8, {0}); }, ErrorCode::invalid_argument, {"window_knn", "k must"});
    check_error(
        [&] {
            window_ball_query(one, Array::upload(shared_context(), Floats{0}, {1, 1}), 8);
        },
        ErrorCode::invalid_argument, {"int32", "float32"});
}

}  // namespace pointcl::test
