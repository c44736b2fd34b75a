#include "survey/picture/ticks.hpp"

#include <cmath>

#include <doctest/doctest.h>

using namespace pointcl::survey;

namespace {

std::string labels(const std::vector<Tick>& ticks) {
    std::string text;
    for (const Tick& tick : ticks) text += (text.empty() ? "" : " ") + tick.label;
    return text;
}

}  // namespace

TEST_CASE("axis labels keep every digit of projected coordinates") {
    CHECK(labels(linear_ticks(4918341, 4918356, round_step(3.1))) == "4918345 4918350 4918355");
    CHECK(labels(linear_ticks(5e6 - 0.001, 5e6 + 0.025, round_step(0.008))) ==
          "5000000.00 5000000.01 5000000.02");
    CHECK(labels(linear_ticks(-0.25, 0.25, round_step(0.15))) == "-0.2 0.0 0.2");
}

TEST_CASE("legend values are round, enough and apart") {
    CHECK(labels(logarithmic_ticks(0.8, 60, 1.9)) == "1 2 5 10 20 50");
    CHECK(labels(logarithmic_ticks(0.5e-6, 2e6, 200)) == "1e-06 0.001 1 1000 1e+06");
    for (const double low : {1e-30, 0.013, 0.7, 1.01, 3.3, 5.1, 4100.0}) {
        for (const double width : {2.0, 2.7, 4.1, 9.0, 70.0, 3e3, 1e7, 1e40}) {
            const double ratio = std::pow(width, 44.0 / 400);
            const std::vector<Tick> ticks = logarithmic_ticks(low, low * width, ratio);
            INFO(low, " x ", width, ": ", labels(ticks));
            CHECK(ticks.size() >= 2);
            for (std::size_t i = 0; i < ticks.size(); ++i) {
                CHECK(std::stod(ticks[i].label) / ticks[i].value == doctest::Approx(1));
                if (i > 0) CHECK(ticks[i].value >= 0.999 * ratio * ticks[i - 1].value);
            }
        }
    }
}

TEST_CASE("lengths and counts read naturally") {
    CHECK(length_label(2000, true) == "2 km");
    CHECK(length_label(50, true) == "50 m");
    CHECK(length_label(0.2, true) == "20 cm");
    CHECK(length_label(0.005, true) == "5 mm");
    CHECK(length_label(0.2, false) == "0.2 units");
    CHECK(points_label(1) == "1 point");
    CHECK(points_label(1544202) == "1,544,202 points");
}

TEST_CASE("the ends of a legend have three significant digits") {
    CHECK(value_label(0.18349) == "0.183");
    CHECK(value_label(2) == "2");
    CHECK(value_label(999.7) == "1000");
    CHECK(value_label(12'345) == "12300");
    CHECK(value_label(4.5678e-9) == "4.57e-09");
}
