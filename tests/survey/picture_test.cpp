#include <pointcl/picture.hpp>

#include <cmath>
#include <limits>

#include <pointcl/simulate.hpp>

#include "drawn_scan.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

using namespace pointcl;
using namespace pointcl::survey;
using namespace pointcl::test;

namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr float no_value = std::numeric_limits<float>::quiet_NaN();
constexpr double east = 500'000;
constexpr double north = 5'000'000;

/// 100 x 50 in projected coordinates: 1 in the west third, 10 in the middle and 100 in the east, with a
/// hole in the north-east.
Scan three_bands() {
    Scan scan;
    for (int row = 0; row <= 100; ++row) {
        for (int column = 0; column <= 200; ++column) {
            if (column > 160 && column < 180 && row > 70 && row < 90) continue;
            scan.add({east + column / 2.0, north + row / 2.0, 30}, column < 67    ? 1.F
                                                                   : column < 134 ? 10.F
                                                                                  : 100.F);
        }
    }
    return scan;
}

}  // namespace

TEST_CASE("thin is red and dense is green on a log scale, with north up and equal axes") {
    const Image image = three_bands().draw();
    CHECK(is_red(image.on_map(0.2, 0.5)));
    CHECK(is_yellow(image.on_map(0.5, 0.5)));
    CHECK(is_green(image.on_map(0.84, 0.2)));
    CHECK(!is_coloured(image.on_map(0.84, 0.78)));
    const Area points = image.box(image.map, is_coloured);
    CHECK(image.map.width() == 600);
    CHECK(points.width() > 560);
    CHECK(std::abs(points.width() - 2 * points.height()) < 10);
    CHECK(is_red(image.at(image.ramp().left, image.ramp().top)));
    CHECK(is_green(image.at(image.ramp().right - 1, image.ramp().top)));
}

TEST_CASE("red is thin for spacing too, and in the colour-blind palette") {
    const Image spacing = three_bands().draw({.high_is_thin = true});
    CHECK(is_green(spacing.on_map(0.2, 0.5)));
    CHECK(is_red(spacing.on_map(0.8, 0.2)));
    CHECK(is_red(spacing.at(spacing.ramp().right - 1, spacing.ramp().top)));

    const Image safe = three_bands().draw({.palette = Palette::colour_blind});
    CHECK(is_red(safe.on_map(0.2, 0.5)));
    CHECK(is_blue(safe.on_map(0.8, 0.2)));
    CHECK(safe.count(safe.page, is_green) == 0);
}

TEST_CASE("the scale bar is a round length in metres, whatever the coordinates' unit") {
    // 100 coordinate units take 1152 pixels.
    CHECK(std::abs(scale_bar(three_bands().draw({})) - 10 * 11.52) < 1);
    const Image feet = three_bands().draw({.units = {{0.3048, 0.3048, 1}, true}});
    CHECK(std::abs(scale_bar(feet) - 5 / 0.3048 * 11.52) < 1);
}

TEST_CASE("stray and invalid points change the caption and nothing else") {
    const Image clean = three_bands().draw();
    const auto check_with = [&](const Vector3& point, float value, int copies) {
        Scan scan = three_bands();
        scan.add(point, value, copies);
        const Image image = scan.draw();
        CHECK(image.same_in(clean.map, clean));
        CHECK(image.same_in(clean.footer(), clean));
        CHECK(!image.same_in(clean.header(), clean));
    };
    check_with({0, 0, 0}, 1e-8F, 1);
    check_with({0, 0, 0}, infinity, 2000);
    check_with({east + 600, north, 0}, 1, 3);
    check_with({1.7e308, -1.7e308, 0}, 1, 1);
    check_with({east + 85, north + 40, no_value}, 1, 50);
    check_with({HUGE_VAL, north, 0}, 1, 50);
    check_with({east + 85, north + 40, 30}, no_value, 50);
}

TEST_CASE("one stray point does not shrink a handful of points to a dot") {
    Scan scan;
    for (const double x : {0, 1, 2, 3}) scan.add({east + x, north, 0}, 1);
    scan.add({0, 0, 0}, 1);
    const Image image = scan.draw();
    CHECK(image.box(image.map, is_coloured).width() > 560);
}

TEST_CASE("zeros, infinities and a few extremes take the end colours and leave the scale alone") {
    const Image clean = three_bands().draw();
    for (const float value : {0.F, -5.F, 1e-30F, 1e30F, infinity}) {
        Scan scan = three_bands();
        scan.add({east + 85, north + 40, 30}, value, 3000);
        const Image image = scan.draw();
        CHECK(image.same_in(clean.footer(), clean));
        const Colour colour = image.on_map(0.836, 0.777);
        CHECK((value > 1 ? is_green(colour) : is_red(colour)));
    }
}

TEST_CASE("a pixel shows the geometric mean of its points") {
    Scan scan = three_bands();
    for (const float value : {100.F, 1.F}) scan.add({east + 85, north + 40, value}, value, 10);
    CHECK(is_yellow(scan.draw().on_map(0.836, 0.777)));
}

TEST_CASE("speckle is blended away, but a crowded pixel does not outvote its neighbours") {
    Scan scan = three_bands();
    constexpr double pixel = 100.0 / 576;
    for (int row = 0; row < 40; ++row) {
        for (int column = 0; column < 40; ++column) {
            const float chequered = (row + column) % 2 == 0 ? 1 : 100;
            scan.add({east + 81.5 + column * pixel, north + 36.5 + row * pixel, 30}, chequered,
                     chequered > 1 ? 20 : 1);
        }
    }
    const Image image = scan.draw();
    const int x = image.map.left + static_cast<int>(0.836 * image.map.width());
    const int y = image.map.bottom - static_cast<int>(0.777 * image.map.height());
    CHECK(image.count({x - 10, y - 10, x + 10, y + 10}, is_yellow) == 400);
}

TEST_CASE("batches in any order give the picture of the whole, and a thin sample frames it") {
    const Cloud cloud = simulate({.points = 60'000});
    Scan scan;
    Scan sample;
    for (std::size_t row = 0; row < cloud.size(); ++row) {
        const Vector3 point = cloud.points()[row];
        scan.add(point, static_cast<float>(1 / (point[0] * point[0] + point[1] * point[1])));
        if (row % 7 == 0) sample.add(point, scan.values.back());
    }
    const auto in_batches = [&](const Scan& fitted) {
        Picture picture(PointView(fitted.points), fitted.values, {.size = 600});
        for (std::size_t end = cloud.size(); end > 0; end -= 6000) {
            picture.add(PointView(scan.points[end - 6000].data(), 6000),
                        std::span(scan.values).subspan(end - 6000, 6000));
        }
        const TempFolder folder;
        picture.write(folder / "scan.png");
        return Image(folder / "scan.png");
    };
    const Image whole = scan.draw();
    CHECK(in_batches(scan).same_in(whole.page, whole));
    const Image sampled = in_batches(sample);
    CHECK(sampled.count(sampled.map, is_coloured) ==
          doctest::Approx(whole.count(whole.map, is_coloured)).epsilon(0.1));
    CHECK(sampled.count(sampled.map, is_green) > 500);
    CHECK(sampled.count(sampled.map, is_red) > 500);
}

TEST_CASE("empty, single, constant and line-shaped clouds") {
    const Image empty = Scan{}.draw();
    CHECK(empty.map.width() == 600);
    CHECK(empty.count(empty.map, is_coloured) == 0);

    for (const double place : {0.0, north, -1e15, 1e90}) {
        Scan one;
        one.add({place, place, 0}, 3);
        const Image image = one.draw();
        CHECK(is_yellow(image.on_map(0.5, 0.5)));
        CHECK(image.count(image.map, is_yellow) > 30);
    }

    Scan even = three_bands();
    for (std::size_t row = 0; row < even.values.size(); ++row) even.values[row] = row < 9000 ? 7.F : 7.001F;
    const Image constant = even.draw();
    CHECK(is_yellow(constant.on_map(0.2, 0.2)));
    CHECK(is_yellow(constant.on_map(0.2, 0.8)));

    for (const double step : {1e-9, 1.0, 1e12}) {
        Scan line;
        for (int i = 0; i < 500; ++i) line.add({0, i * step, 0}, static_cast<float>(i + 1));
        const Image image = line.draw();
        CHECK(image.map.width() == 150);
        CHECK(image.box(image.map, is_coloured).height() > 560);
        CHECK(is_red(image.on_map(0.5, 0.03)));
        CHECK(is_green(image.on_map(0.5, 0.97)));
    }
}

TEST_CASE("any bytes are safe in a title, and long text stays on the page") {
    Scan scan;
    scan.add({1, 2, 3}, 1);
    const auto titled = [&](const std::string& title) {
        return scan.draw({.title = title, .quantity = title, .size = 400});
    };
    const Image plain = titled("a");
    const Image replaced = titled("a\uFFFD");
    CHECK(!replaced.same_in(plain.header(), plain));
    for (const char* broken : {"a\xA8", "a\xE2\x82", "a\xF4\x90\x80\x80", "a\xED\xA0\x80"}) {
        CHECK(titled(broken).same_in(replaced.page, replaced));
    }
    std::string bytes;
    for (int i = 0; i < 100'000; ++i) bytes += static_cast<char>(i * 7);
    for (const std::string& title : {bytes, std::string(300, 'W'), std::string("{} %s%n 点\n")}) {
        const Image image = titled(title);
        CHECK(image.same_in(plain.map, plain));
        CHECK(image.box(image.header(), is_black).right < image.page.right - 10);
        CHECK(image.count(image.header(), is_black) > plain.count(plain.header(), is_black));
    }
}

TEST_CASE("bad arguments of a picture are refused, and leave no file") {
    const TempFolder folder;
    const Scan scan = three_bands();
    const PointView points(scan.points);
    const auto refused = [&](std::span<const float> values, const PictureOptions& options,
                             const std::string& word) {
        check_error([&] { write_picture(folder / "a.png", points, values, options); },
                    ErrorCode::invalid_argument, {word});
    };
    refused(std::span(scan.values).first(5), {}, "5 values");
    refused(scan.values, {.size = 399}, "399");
    refused(scan.values, {.size = 8001}, "8001");
    refused(scan.values, {.units = {{0, 1, 1}}}, "scale");
    check_error([&] { Picture(points, scan.values).add(points, {}); }, ErrorCode::invalid_argument,
                {"0 values"});
    check_error([&] { write_picture(folder / "missing/a.png", points, scan.values); }, ErrorCode::io,
                {"a.png"});
    CHECK(std::filesystem::is_empty(folder.path()));
}

TEST_CASE("a real automotive frame is dense at the car and thin far away" * doctest::skip(no_real_data())) {
    const std::string bytes = load(real_data() / "scans/kitti_00_000000.bin");
    const PointView points(reinterpret_cast<const float*>(bytes.data()), bytes.size() / 16, 16);
    Scan scan;
    for (std::size_t row = 0; row < points.size(); ++row) {
        scan.add(points[row], static_cast<float>(1 / std::hypot(points[row][0], points[row][1])));
    }
    const Image image = scan.draw({});
    const Area all = image.box(image.map, is_coloured);
    CHECK(1.0 * all.width() / all.height() == doctest::Approx(156.05 / 100.6).epsilon(0.01));
    CHECK(image.box(image.map, is_red).width() == doctest::Approx(all.width()).epsilon(0.01));
    CHECK(image.box(image.map, is_green).width() == doctest::Approx(0.08 * all.width()).epsilon(0.3));
}
