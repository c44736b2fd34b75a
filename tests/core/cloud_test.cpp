#include <pointcl/cloud.hpp>

#include <cmath>
#include <cstdint>

#include "support/errors.hpp"

using namespace pointcl;

TEST_CASE("a field replaces its namesake and must fit the cloud") {
    Cloud cloud{.xyz = {0, 0, 0, 1, 1, 1}};
    cloud.set(Field::from("a", std::vector<float>{1, 2}));
    cloud.set(Field::from("a", std::vector<std::uint8_t>{3, 4}));
    REQUIRE(cloud.fields.size() == 1);
    CHECK(cloud.find("a")->value(1) == 4);
    test::check_error([&] { return cloud.find("a")->as<float>(); }, ErrorCode::invalid_argument, {"uint8"});
    test::check_error([&] { cloud.set(Field::from("b", std::vector<float>{1})); },
                      ErrorCode::invalid_argument);
}

TEST_CASE("select and append carry every field") {
    Cloud cloud{.xyz = {0, 0, 0, 1, 2, 3}};
    cloud.set(Field::from("pair", std::vector<std::int16_t>{1, 2, 3, 4}, 2));
    cloud.fields[0].scale = 0.5;
    cloud.append(cloud.select(std::vector<std::size_t>{1}));
    CHECK(cloud.points()[2] == Vector3{1, 2, 3});
    CHECK(cloud.fields[0].value(2, 1) == 2);
    test::check_error([&] { cloud.append(Cloud{}); }, ErrorCode::invalid_argument);
}

TEST_CASE("an extent leaves invalid points out") {
    const std::vector<double> xyz{NAN, 0, 0, 1, 5, 3, 2, 4, 3, 9, INFINITY, 9};
    Extent extent;
    extent.add(PointView(xyz));
    CHECK(extent.valid_points == 2);
    CHECK(extent.box.min == Vector3{1, 4, 3});
    CHECK(extent.box.max == Vector3{2, 5, 3});
}
