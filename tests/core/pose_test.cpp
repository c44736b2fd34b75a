#include <pointcl/pose.hpp>

#include <cmath>

#include "support/errors.hpp"

using namespace pointcl;

namespace {

void check_near(const Vector3& found, const Vector3& expected) {
    for (std::size_t axis = 0; axis < 3; ++axis) CHECK(std::abs(found[axis] - expected[axis]) < 1e-8);
}

}  // namespace

TEST_CASE("a pose turns and then shifts, and a product applies its right side first") {
    const Pose left_turn = Pose::from_quaternion({0, 0, 3, 3}, {10, 20, 30});
    const Pose roll = Pose::from_quaternion({1, 0, 0, 1});
    CHECK(Pose{}.apply({1, 2, 3}) == Vector3{1, 2, 3});
    check_near(left_turn.apply({1, 2, 3}), {8, 21, 33});
    check_near(roll.apply({1, 2, 3}), {1, -3, 2});
    check_near((left_turn * roll).apply({1, 2, 3}), {13, 21, 32});
    check_near((roll * left_turn).apply({1, 2, 3}), {8, -33, 21});
}

TEST_CASE("the inverse of a pose brings projected coordinates back") {
    const Pose pose = Pose::from_quaternion({0.1, -0.2, 0.3, 0.9}, {500'000, 5'000'000, 100});
    check_near(pose.inverse().apply(pose.apply({1, 2, 3})), {1, 2, 3});
}

TEST_CASE("a quaternion without a length is refused") {
    for (const double w : {0.0, HUGE_VAL, std::nan("")})
        test::check_error(
            [&] {
                Pose::from_quaternion({0, 0, 0, w});
            },
            ErrorCode::invalid_argument, {"quaternion"});
}
