#include <cmath>
#include <numbers>
#include <random>

#include "drawn_scan.hpp"
#include "support/errors.hpp"

using namespace pointcl;
using namespace pointcl::survey;
using namespace pointcl::test;

namespace {

constexpr Vector3 scanner{500'000, 5'000'000, 100};
constexpr float thin = 1, dense = 100;
const PictureOptions panorama{.size = 720, .projection = Projection::panorama, .scanner = scanner};

Vector3 seen_at(double bearing, double elevation, double range) {
    const double turn = bearing * std::numbers::pi / 180, lift = elevation * std::numbers::pi / 180;
    return {scanner[0] + range * std::cos(lift) * std::sin(turn),
            scanner[1] + range * std::cos(lift) * std::cos(turn), scanner[2] + range * std::sin(lift)};
}

/// In whole degrees.
struct Window {
    int left, right, bottom, top;
};

/// Covers a window with points `step` degrees apart, off the pixels' edges.
void paint(Scan& scan, const Window& window, double range, float value, double step = 0.5) {
    for (int row = 0; row * step < window.top - window.bottom; ++row) {
        for (int column = 0; column * step < window.right - window.left; ++column)
            scan.add(seen_at(window.left + 0.25 + column * step, window.bottom + 0.25 + row * step, range),
                     value);
    }
}

/// Thin all around, with a point at each pole so that the frame is the whole sphere.
Scan backdrop() {
    Scan scan;
    paint(scan, {0, 360, -40, 40}, 12, thin);
    for (const double height : {-50, 50}) scan.add({scanner[0], scanner[1], scanner[2] + height}, thin);
    return scan;
}

Area area_of(const Image& image, const Window& window) {
    const Area& map = image.map;
    return {map.left + 2 * window.left, map.top + 2 * (90 - window.top), map.left + 2 * window.right,
            map.top + 2 * (90 - window.bottom)};
}

template <class Predicate>
bool all_in(const Image& image, const Window& window, const Predicate& wanted) {
    const Area area = area_of(image, window);
    return image.count(area, wanted) == area.width() * area.height();
}

/// 100 x 50 x 25, and dense only where x is high, y low and z high.
Scan block() {
    Scan scan;
    for (int x = 0; x <= 100; ++x) {
        for (int y = 0; y <= 50; ++y) {
            for (int z = 0; z <= 25; ++z) {
                if (z > 15 && (x < 70 || y > 15)) continue;
                scan.add({scanner[0] + x, scanner[1] + y, scanner[2] + z}, z > 15 ? dense : thin);
            }
        }
    }
    return scan;
}

}  // namespace

TEST_CASE("the front view has x across and the side view y, with z up at the same scale") {
    const Image front = block().draw({.projection = Projection::front});
    CHECK(is_green(front.on_map(0.85, 0.8)));
    CHECK(is_red(front.on_map(0.5, 0.3)));
    CHECK(!is_coloured(front.on_map(0.15, 0.8)));
    CHECK(std::abs(front.map.height() - (25 * 11.52 + 48)) < 1);
    CHECK(std::abs(scale_bar(front) - 10 * 11.52) < 1);
    const Area beside{front.map.left - 1, front.map.top, front.map.left, front.map.bottom};
    CHECK(front.count(beside, is_black) == 6);  // a tick at every 5 of height

    const Image side = block().draw({.projection = Projection::side});
    CHECK(side.box(side.map, is_green).right < side.map.left + side.map.width() / 3);
    CHECK(side.box(side.map, is_green).bottom < side.map.top + side.map.height() / 2);
    CHECK(std::abs(side.map.height() - (25 * 23.04 + 48)) < 1);
}

TEST_CASE("a side view converts each axis on its own, and leaves out a stray far above") {
    const PictureOptions options{.units = {{1, 2, 0.3048}, true}, .projection = Projection::side};
    const Image image = block().draw({.units = {{1, 0.3048, 0.5}, true}, .projection = Projection::side});
    CHECK(std::abs(image.map.height() - (12.5 / 15.24 * 1152 + 48)) < 1);
    CHECK(std::abs(scale_bar(image) - 2 / 15.24 * 1152) < 1);

    Scan scan = block();
    scan.add({scanner[0], scanner[1], 9000}, thin);
    const Image clean = block().draw(options);
    CHECK(scan.draw(options).same_in(clean.map, clean));
}

TEST_CASE("a panorama runs clockwise from +y with elevation up, in any units") {
    Scan scan = backdrop();
    paint(scan, {60, 120, 10, 30}, 10, dense);
    const Image image = scan.draw(panorama);
    REQUIRE(image.map.width() == 720);
    REQUIRE(image.map.height() == 360);
    CHECK(all_in(image, {60, 120, 10, 30}, is_green));
    CHECK(image.count(image.map, is_green) == 120 * 40);
    CHECK(scale_bar(image) == 0);
    CHECK(image.count(area_of(image, {0, 10, 88, 90}), is_red) > 0);
    CHECK(image.count(area_of(image, {0, 10, -90, -88}), is_red) > 0);

    PictureOptions in_feet = panorama;
    in_feet.units.scale[2] = 0.3048;
    in_feet.scanner = Vector3{scanner[0], scanner[1], scanner[2] / 0.3048};
    for (Vector3& point : scan.points) point[2] /= 0.3048;
    CHECK(scan.draw(in_feet).same_in(image.map, image));
}

TEST_CASE("a near surface hides a far one even between its points, but not through an opening") {
    Scan scan = backdrop();
    paint(scan, {20, 80, -20, 20}, 10, dense, 1.5);
    paint(scan, {100, 130, -20, 20}, 10, dense);
    paint(scan, {133, 160, -20, 20}, 10, dense);
    paint(scan, {200, 260, -20, 20}, 90, dense, 0.25);
    std::mt19937 random(1);
    std::uniform_real_distribution<double> within(-20, 20);
    for (int i = 0; i < 2000; ++i) {
        const double bearing = 300 + within(random);
        scan.add(seen_at(bearing, within(random), 10), dense);
    }
    const Image image = scan.draw(panorama);
    CHECK(all_in(image, {21, 78, -19, 18}, is_green));
    CHECK(all_in(image, {130, 133, -16, 16}, is_red));  // corners reach farther, and narrow its ends
    CHECK(all_in(image, {190, 270, -30, 30}, is_red));
    CHECK(image.count(area_of(image, {282, 318, -18, 18}), is_green) > 0.97 * 72 * 72);
}

TEST_CASE("a wire or a speck near the scanner hides only its own pixels") {
    Scan scan = backdrop();
    paint(scan, {60, 120, 10, 30}, 10, dense);
    for (int i = 0; i < 100; ++i) scan.add(seen_at(200.25 + i / 2.0, 0.25, 2), dense);
    scan.add(seen_at(300.25, 0.25, 1), dense);
    const Image image = scan.draw(panorama);
    CHECK(image.count(area_of(image, {180, 360, -40, 40}), is_green) == 101);
}

TEST_CASE("neither the tripod nor far strays take the colours of a panorama") {
    Scan scan = backdrop();
    paint(scan, {60, 120, 10, 30}, 10, dense);
    paint(scan, {0, 360, -80, -50}, 0.5, 1e6);
    paint(scan, {200, 210, 50, 60}, 1e6, 1e-6);
    const Image image = scan.draw(panorama);
    CHECK(all_in(image, {62, 118, 12, 28}, is_green));
    CHECK(all_in(image, {180, 360, -30, 30}, is_red));
}

TEST_CASE("a panorama has no seam") {
    const auto centred_on = [](int bearing) {
        Scan scan = backdrop();
        paint(scan, {bearing - 31, bearing + 30, -20, 20}, 10, dense, 1.5);
        scan.add(seen_at(bearing + 0.25, 60.25, 10), dense);
        return scan.draw(panorama);
    };
    const Image split = centred_on(0), whole = centred_on(180);
    int differences = 0;
    for (int y = split.map.top + 20; y < split.map.bottom - 20; ++y) {
        for (int x = 0; x < 720; ++x) {
            const Colour a = split.at(split.map.left + x, y),
                         b = whole.at(whole.map.left + (x + 360) % 720, y);
            differences += a != b && (is_coloured(a) || is_coloured(b)) ? 1 : 0;
        }
    }
    CHECK(differences == 0);
    CHECK(split.count(area_of(split, {359, 360, 58, 62}), is_green) > 0);
}

TEST_CASE("a panorama depends neither on the points' order nor on those without a direction") {
    Scan scan = backdrop();
    paint(scan, {60, 120, 10, 30}, 10, dense);
    paint(scan, {90, 150, 0, 20}, 10.01, 10);
    const Image image = scan.draw(panorama);
    std::ranges::reverse(scan.points);
    std::ranges::reverse(scan.values);
    scan.add(scanner, dense, 10);
    scan.add({1e308, -1e308, 0}, dense);
    scan.add({std::nan(""), 0, 0}, dense);
    const Image other = scan.draw(panorama);
    CHECK(other.same_in(image.map, image));
    CHECK(!other.same_in(image.header(), image));
}

TEST_CASE("a panorama's frame fits the elevations, and it needs a scanner") {
    Scan scan;
    CHECK(scan.draw(panorama).map.height() == 90);
    paint(scan, {0, 360, -60, 10}, 5, thin);
    const Image image = scan.draw(panorama);
    CHECK(std::abs(image.map.height() - 2 * 78) <= 1);
    CHECK(std::abs(image.box(image.map, is_coloured).height() - 2 * 70) <= 4);

    PictureOptions options{.projection = Projection::panorama};
    check_error([&] { (void)scan.draw(options); }, ErrorCode::invalid_argument, {"scanner's position"});
    options.scanner = Vector3{0, HUGE_VAL, 0};
    check_error([&] { (void)scan.draw(options); }, ErrorCode::invalid_argument, {"finite"});
}
