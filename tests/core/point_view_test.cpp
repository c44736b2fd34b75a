#include <pointcl/point_view.hpp>

#include <vector>

#include "support/errors.hpp"

using namespace pointcl;

TEST_CASE("a view reads rows, columns and structs") {
    const Vector3 second{4, 5, 6};
    const std::vector<float> flat{1, 2, 3, 4, 5, 6};
    CHECK(PointView(flat)[1] == second);

    const std::vector<Vector3> rows{{1, 2, 3}, {4, 5, 6}};
    CHECK(PointView(rows)[1] == second);
    CHECK(PointView(rows[1].data(), 2, -24)[1] == rows[0]);

    const std::vector<double> columns{1, 4, 2, 5, 3, 6};
    CHECK(PointView(columns.data(), &columns[2], &columns[4], 2)[1] == second);

    struct Sample {
        int id;
        float x, y, z;
        double time;
    };
    const std::vector<Sample> samples{{0, 1, 2, 3, 0}, {1, 4, 5, 6, 0}};
    CHECK(PointView(&samples[0].x, 2, sizeof(Sample))[1] == second);
    CHECK(PointView(samples, &Sample::x, &Sample::z, &Sample::y)[1] == Vector3{4, 6, 5});
    CHECK(PointView(std::vector<Sample>(), &Sample::x, &Sample::y, &Sample::z).size() == 0);

    struct Tagged : Sample {
        int tag;
    };
    const std::vector<Tagged> tagged{{samples[0], 7}, {samples[1], 8}};
    CHECK(PointView(tagged, &Tagged::x, &Tagged::y, &Tagged::z)[1] == second);
}

TEST_CASE("a view scales each axis on its own") {
    const std::vector<float> flat{1, 2, 3};
    CHECK(PointView(flat).scaled({2, 2, 0.5})[0] == Vector3{2, 4, 1.5});
    test::check_error([&] { return PointView(flat).scaled({1, 0, 1}); }, ErrorCode::invalid_argument);
}

TEST_CASE("a flat container must hold whole points") {
    test::check_error([] { return PointView(std::vector<float>(4)); }, ErrorCode::invalid_argument, {"4"});
}
