#include "spatial/searches.hpp"

namespace pointcl::test {

TEST_CASE("the judge finds wrong answers") {
    const auto points = on_x_axis({0, 1, 3});
    const reference::Judge judge{points, {}};
    CHECK(judge.knn(1, Indices{1, 0, 1}, Floats{1, 1, 2}) == "");
    CHECK(judge.knn(1, Indices{2, 0, 1}, Floats{3, 1, 2}) != "");
    CHECK(judge.knn(1, Indices{2, 0, 1}, Floats{1, 1, 2}) != "");
    CHECK(judge.knn(1, Indices{0, 0, 1}, Floats{0, 1, 2}) != "");
    CHECK(judge.knn(1, Indices{1, 0, 1}, Floats{1, 1, 2.00001F}) != "");
    CHECK(judge.knn(1, Indices{1, 0, -1}, Floats{1, 1, INFINITY}) != "");
    CHECK(judge.counts(1, Counts{1, 1, 0}) == "");
    CHECK(judge.counts(1, Counts{1, 1, 1}) != "");
    CHECK(judge.lists(1, Counts{0, 1, 1, 1}, Indices{1}, Floats{1}) != "");
    CHECK(judge.density(1, reference::Measure::inverse_sum, Floats{1, 1, 0.5}) == "");
    CHECK(judge.density(1, reference::Measure::inverse_sum, Floats{1, 1, 0.50001F}) != "");
}

}  // namespace pointcl::test
