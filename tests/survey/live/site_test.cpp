#include "survey/live/site.hpp"

#include <random>
#include <set>

#include <doctest/doctest.h>

#include "reference/clouds.hpp"
#include "support/contexts.hpp"
#include "survey/live/sampler.hpp"

namespace pointcl::survey::live {
namespace {

using reference::Cloud;

/// A site beside the scans that it should hold.
struct Survey {
    Survey(int neighbours, std::size_t piece_points) : k(neighbours), site(neighbours, piece_points) {}

    std::size_t k;
    Site site;
    std::map<std::uint32_t, Cloud> scans;

    void put(std::uint32_t id, const Cloud& points) {
        site.remove(id);
        site.add(id, PointView(points), {});
        scans[id] = points;
    }

    void remove(std::uint32_t id) {
        site.remove(id);
        scans.erase(id);
    }

    /// Returns how many points the site measured.
    std::size_t update_and_check(const std::string& layout = {}) {
        const std::size_t measured = site.update(test::shared_context(layout));
        Cloud all;
        for (const auto& [id, scan] : scans)
            std::ranges::copy_if(scan, std::back_inserter(all), reference::is_valid);
        const Cloud places = reference::distinct(all);
        std::set<std::pair<std::uint32_t, std::uint32_t>> seen;
        visit_leaves(site.tree(), all_space, [&](const Node& leaf) {
            for (const SitePoint& point : leaf.points) {
                seen.emplace(point.scan, point.row);
                REQUIRE(point.xyz == scans.at(point.scan).at(point.row));
                check(point, all, places);
            }
        });
        CHECK(seen.size() == all.size());
        CHECK(site.size() == all.size());
        return measured;
    }

    void check(const SitePoint& point, const Cloud& all, const Cloud& places) const {
        const auto nearest = reference::nearest_distances(all, point.xyz, k + 1);
        if (nearest.size() <= k) {
            REQUIRE(std::isnan(point.density));
            return;
        }
        const auto distinct = reference::nearest_distances(places, point.xyz, k + 1);
        const double mean = std::reduce(nearest.begin(), nearest.end()) / static_cast<double>(k);
        const double slack = 3e-3 * distinct.back();
        REQUIRE(std::abs(1 / (static_cast<double>(k) * point.density) - mean) <= slack);
        REQUIRE(
            (distinct.size() <= k ? std::isinf(point.reach) : std::abs(point.reach - distinct[k]) <= slack));
    }
};

Cloud moved(Cloud points, const Vector3& shift, double factor = 1) {
    for (Vector3& point : points) {
        for (std::size_t axis = 0; axis < 3; ++axis) point[axis] = factor * point[axis] + shift[axis];
    }
    return points;
}

Cloud random_scan(std::mt19937& random) {
    const std::size_t count = std::array<std::size_t, 5>{1, 7, 90, 400, 700}[random() % 5];
    const unsigned seed = random() % 4;  // so that scans repeat each other
    const Vector3 shift{500'000 + 3.0 * static_cast<double>(random() % 3), 5'000'000, -0.5};
    switch (random() % 6) {
        case 0:
            return moved(reference::even_cloud(count, seed), shift, 5);
        case 1:
            return moved(reference::nested_clusters(count, seed), shift);
        case 2:
            return reference::lattice(count / 20 + 1, 10, 2, 0.5, shift);
        case 3:
            return {count, shift};
        case 4:
            return moved(reference::even_cloud(count, seed), {-0.5, -0.5, -0.5});
        default:
            return reference::messy_cloud(count, seed);
    }
}

TEST_CASE("after any scans have come and gone, a site's densities are those from scratch") {
    for (unsigned seed = 0; seed < 12; ++seed) {
        CAPTURE(seed);
        std::mt19937 random(seed);
        Survey survey(seed % 3 == 0 ? 3 : 10, seed % 2 == 0 ? 150 : 100'000);
        for (int step = 0; step < 12; ++step) {
            CAPTURE(step);
            for (auto changes = 1 + random() % 2; changes > 0; --changes) {
                const std::uint32_t id = random() % 5;
                random() % 4 == 0 ? survey.remove(id) : survey.put(id, random_scan(random));
            }
            survey.update_and_check(test::layouts[seed / 2 % 2]);
        }
    }
}

TEST_CASE("a site measures only what a change can affect") {
    Survey survey(10, 1000);
    survey.put(0, reference::lattice(60, 60, 1, 1));
    survey.put(1, {{30, 30, 500}});
    CHECK(survey.update_and_check() == 3601);
    CHECK(survey.update_and_check() == 0);

    // The stray far above gets new neighbours too.
    survey.put(2, reference::lattice(5, 4, 1, 0.5, {29, 29, 0.25}));
    const std::size_t for_adding = survey.update_and_check();
    CHECK((for_adding > 21 && for_adding < 150));
    survey.remove(2);
    const std::size_t for_removing = survey.update_and_check();
    CHECK((for_removing > 1 && for_removing < 150));

    survey.put(3, reference::lattice(10, 10, 1, 1, {5000, 0, 0}));
    CHECK(survey.update_and_check() == 100);
}

TEST_CASE("a site's sample meets its budget, and keeps every thin place") {
    Site site(10, 100'000);
    const Cloud dense = moved(reference::even_cloud(20'000), {}, 4),
                sparse = reference::lattice(10, 10, 1, 9, {8, 8, 0});
    Sampler sampler(1000);
    const auto shown_of_scans = [&] {
        std::array<std::size_t, 3> counts{};
        const Sampler::Sample sample = sampler.sample(site.tree());
        for (const Sampler::Pick& pick : sample.picks)
            visit_bits(pick.points, [&](std::size_t i) { ++counts.at(pick.leaf->points[i].scan); });
        CHECK(sample.size == counts[0] + counts[1] + counts[2]);
        CHECK(sample.size <= 1000);
        return counts;
    };
    site.add(0, PointView(sparse), {});
    site.add(1, PointView(dense), {});
    const auto before = shown_of_scans();
    CHECK(before[0] == 100);
    CHECK(before[1] > 400);

    site.add(2, PointView(dense), {.translation = {-4, 0, 0}});
    const auto after = shown_of_scans();
    CHECK(after[0] == 100);
    CHECK(after[1] == after[2]);

    site.remove(2);
    CHECK(shown_of_scans()[1] > 400);
}

}  // namespace
}  // namespace pointcl::survey::live
