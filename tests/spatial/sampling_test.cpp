#include "spatial/batches.hpp"
#include "spatial/scans.hpp"

namespace pointcl::test {
namespace {

/// Runs `check` with each layout's context and each method.
template <class Check>
void in_every_way(const Check& check) {
    for (const std::string& layout : layouts) {
        for (const SearchMethod method : methods) {
            INFO(layout, ", method ", static_cast<int>(method));
            check(shared_context(layout), method);
        }
    }
}

void check_farthest(const Clouds& clouds, std::size_t count, std::size_t first = 0) {
    const Indices expected = batch_rows(
        clouds, [&](std::size_t cloud) { return reference::farthest_points(clouds[cloud], count, first); });
    in_every_way([&](const Context& context, SearchMethod method) {
        const Array picks = farthest_point_sample(batch_of(clouds, context), count, {first, method});
        CHECK(picks.shape() == Shape{clouds.size(), count});
        CHECK(rows_of(picks) == expected);
    });
}

constexpr Vector3 beside_site{site[0] + 3, site[1] - 2, site[2] + 1};

void check_balls(const Clouds& clouds, const Clouds& centres, double radius, int k) {
    const Indices expected =
        query_rows(clouds, centres, [&](const reference::Cloud& cloud, const reference::Point& centre) {
            return reference::ball(cloud, centre, radius, k);
        });
    in_every_way([&](const Context& context, SearchMethod method) {
        CHECK(rows_of(ball_query(batch_of(clouds, context), batch_of(centres, context, beside_site),
                                 {radius, k, method})) == expected);
    });
}

/// Without queries, the batch is put to itself.
void check_nearest(const Clouds& clouds, const Clouds& separate, int k) {
    const Clouds& queries = separate.empty() ? clouds : separate;
    const Indices expected =
        query_rows(clouds, queries, [&](const reference::Cloud& cloud, const reference::Point& query) {
            return reference::nearest_rows(cloud, query, k);
        });
    in_every_way([&](const Context& context, SearchMethod method) {
        const Batch batch = batch_of(clouds, context);
        const Neighbors found =
            knn(batch, separate.empty() ? batch : batch_of(queries, context, beside_site), {k, method});
        CHECK(rows_of(found.indices()) == expected);
        CHECK(wrong_distances(found, clouds, queries) == 0);
    });
}

Clouds odd_queries() {
    return {{site}, stepped_cloud(3, 2), stepped_cloud(20, 3), {site}, {site, {0, NAN, 0}}, {site}, {}};
}

}  // namespace

TEST_SUITE("small") {
    TEST_CASE("farthest points of odd clouds") {
        check_farthest(odd_clouds(140), 12, 2);
    }

    TEST_CASE("balls in odd clouds") {
        check_balls(odd_clouds(140), odd_queries(), 0.5, 5);
    }

    TEST_CASE("nearest points in odd clouds") {
        check_nearest(odd_clouds(140), odd_queries(), 3);
    }

    TEST_CASE("select makes clouds of the rows that it is given") {
        const Batch batch = batch_of({{site, beside_site}, {beside_site}});
        const Batch chosen = select(batch, Array::upload(shared_context(), Indices{1, -1, 2, 3}, {2, 2}));
        CHECK(chosen.offsets() == Offsets{0, 2, 4});
        CHECK(chosen.points().origin() == site);
        const Floats xyz = chosen.points().xyz().download<float>();
        for (const std::size_t row : {0, 2}) {
            CHECK(Floats{xyz[3 * row], xyz[3 * row + 1], xyz[3 * row + 2]} == Floats{3, -2, 1});
            CHECK(std::isnan(xyz[3 * row + 3]));
        }
    }
}

TEST_CASE("farthest-point sampling picks no row twice") {
    const Batch twins = batch_of({on_x_axis({0, 0, 1, 1})}, shared_context(), {});
    CHECK(rows_of(farthest_point_sample(twins, 5)) == Indices{0, 2, 1, 3, -1});
    CHECK(rows_of(farthest_point_sample(twins, 2, {.first = 3})) == Indices{3, 0});
    check_farthest({stepped_cloud(700)}, 710);
}

TEST_CASE("farthest points of equal, ragged and large clouds") {
    check_farthest({stepped_cloud(1024, 1), stepped_cloud(1024, 2), stepped_cloud(1024, 3)}, 256);
    check_farthest(
        {stepped_cloud(513), stepped_cloud(40'000, 2), stepped_cloud(4097, 3), stepped_cloud(64, 4)}, 150,
        500);
}

TEST_CASE("pruning changes no sample, in any run") {
    const reference::Cloud points = reference::messy_cloud(3000);
    const Batch batch(Points(shared_context(), PointView(points)));
    const Indices expected = rows_of(farthest_point_sample(batch, 500, {.method = SearchMethod::brute}));
    for (int run = 0; run < 100; ++run) REQUIRE(rows_of(farthest_point_sample(batch, 500)) == expected);
}

TEST_CASE("both methods sample a real scan alike" * doctest::skip(real_data().empty())) {
    const reference::Cloud points = real_scan("bcts_3.laz");
    const Batch batch(Points(shared_context(), PointView(points)));
    CHECK(rows_of(farthest_point_sample(batch, 600, {.method = SearchMethod::partitioned})) ==
          rows_of(farthest_point_sample(batch, 600, {.method = SearchMethod::brute})));
}

TEST_CASE("farthest points of a real scan" * doctest::skip(real_data().empty())) {
    const reference::Cloud points = real_scan("kitti_00_000000.bin");
    const Batch batch(Points(shared_context(), PointView(points), {}));
    CHECK(rows_of(farthest_point_sample(batch, 200)) == reference::farthest_points(points, 200));
}

TEST_CASE("long sampling reports progress, and can be cancelled") {
    const Context context({.progress = [](std::string_view stage, double fraction) {
        return stage != "sampling" || fraction == 0 || fraction == 1;
    }});
    const Batch batch = batch_of({stepped_cloud(30'000)}, context);
    check_error([&] { farthest_point_sample(batch, 30'000); }, ErrorCode::cancelled);
}

TEST_CASE("a ball keeps the first rows, and includes its edge") {
    const auto ball = [](const reference::Cloud& points, double radius, int k) {
        return rows_of(ball_query(batch_of({points}, shared_context(), {}),
                                  batch_of({on_x_axis({0})}, shared_context(), {}), {radius, k}));
    };
    CHECK(ball(on_x_axis({0.9, 0.8, 0.1}), 1, 2) == Indices{0, 1});
    CHECK(ball({{9, 0, 0}, {3, 4, 0}, {0, 0, 0}}, 5, 4) == Indices{1, 2, 1, 1});
    CHECK(ball(on_x_axis({1, 0}), 0, 2) == Indices{1, 1});
    CHECK(ball(on_x_axis({1, 2}), 0.5, 2) == Indices{-1, -1});
    CHECK(ball(on_x_axis({NAN, 1e30, 1e6}), reference::infinity, 2) == Indices{2, 2});
}

TEST_CASE("balls in equal, ragged and large clouds") {
    const Clouds centres{stepped_cloud(100, 7), stepped_cloud(100, 8)};
    check_balls({stepped_cloud(2048, 1), stepped_cloud(2048, 2)}, centres, 0.25, 32);
    check_balls({stepped_cloud(700, 1), stepped_cloud(40'000, 2)}, centres, 0.375, 100);
}

TEST_CASE("nearest points in equal, ragged and large clouds") {
    check_nearest({stepped_cloud(600, 1), stepped_cloud(600, 2)},
                  {stepped_cloud(900, 3), stepped_cloud(900, 4)}, 3);
    check_nearest({stepped_cloud(40'000), stepped_cloud(2)}, {stepped_cloud(50, 3), stepped_cloud(33'000, 4)},
                  3);
    check_nearest(odd_clouds(1500), {}, 3);
    check_nearest(odd_clouds(600), {}, 45);
}

// A list that lives in registers is slow to compile, so this takes only the way that networks do.
TEST_CASE("the first graph of DGCNN") {
    const Clouds clouds{stepped_cloud(1024, 1), stepped_cloud(1024, 2)};
    const Batch batch = batch_of(clouds);
    CHECK(rows_of(knn(batch, batch, {20}).indices()) ==
          query_rows(clouds, clouds, [](const auto& cloud, const auto& point) {
              return reference::nearest_rows(cloud, point, 20);
          }));
}

TEST_CASE("a batched search keeps to its radius") {
    const Batch batch = batch_of({on_x_axis({0, 1, 3})}, shared_context(), {});
    CHECK(rows_of(knn(batch, batch, {.k = 3, .radius = 2}).indices()) ==
          Indices{0, 1, -1, 1, 0, 2, 2, 1, -1});
}

TEST_CASE("empty batches give empty answers") {
    for (const Clouds& clouds : {Clouds{}, Clouds{{}}}) {
        const Batch batch = batch_of(clouds);
        CHECK(rows_of(farthest_point_sample(batch, 2)) == Indices(2 * clouds.size(), -1));
        CHECK(select(batch, farthest_point_sample(batch, 0)).points().size() == 0);
        CHECK(ball_query(batch, batch).shape() == Shape{0, 32});
        CHECK(knn(batch, batch, {.k = 3}).indices().shape() == Shape{0, 3});
    }
}

TEST_CASE("operations on batches name a bad argument") {
    constexpr ErrorCode invalid = ErrorCode::invalid_argument;
    const Batch one = batch_of({stepped_cloud(9)}), two = batch_of({{site}, {site}});
    check_error([&] { return Batch(one.points(), {0, 8}); }, invalid, {"9", "8"});
    check_error([&] { return Batch(one.points(), {0, 7, 5, 9}); }, invalid, {"5 follows 7"});
    check_error([&] { select(two, farthest_point_sample(one, 3)); }, invalid, {"[2, n]", "[1, 3]"});
    check_error([&] { farthest_point_sample(two, std::size_t{1} << 30); }, ErrorCode::unsupported, {"limit"});
    check_error([&] { ball_query(one, two); }, invalid, {"ball_query", "not 2"});
    check_error([&] { ball_query(one, one, {.radius = -1}); }, invalid, {"radius"});
    check_error([&] { ball_query(one, one, {.k = 0}); }, invalid, {"k must"});
    check_error([&] { knn(one, one, {.k = max_k + 1}); }, invalid, {"1025"});
    check_error([&] { knn(one, batch_of({{site}}, shared_context(layouts[1]))); }, invalid, {"contexts"});
}

}  // namespace pointcl::test
