#include <algorithm>

#include <doctest/doctest.h>

#include "nn/grids.hpp"
#include "support/contexts.hpp"
#include "support/errors.hpp"

using namespace pointcl;
using namespace pointcl::test;
using namespace pointcl::test::grids;
using reference::grids::random_sites;

TEST_CASE("sites keep the caller's order, also when joined" * doctest::test_suite("small")) {
    for (const std::string& layout : layouts) {
        const Context& context = shared_context(layout);
        const SiteGrid grid{.dimensions = layout == layouts[0] ? 2U : 4U};
        const std::vector<Site> shuffled = random_sites(plain(grid), {9, 0, 14}, -3, 3);
        std::vector<Site> sorted = random_sites(plain(grid), {11}, -40, 40);
        std::ranges::sort(sorted);
        const Sites first = upload_sites(context, shuffled, grid, 3),
                    second = upload_sites(context, sorted, grid);
        CHECK(listed(first) == shuffled);
        CHECK(listed(second) == sorted);

        const Sites joined = Sites::join({first, upload_sites(context, {}, grid), second});
        CHECK(joined.offsets() == Offsets{0, 9, 9, 23, 23, 34});
        std::vector<Site> all = shuffled;
        for (Site site : sorted) site[0] = 4, all.push_back(site);
        CHECK(listed(joined) == all);
    }
}

TEST_CASE("joined sites have the rule book of the same sites uploaded at once") {
    const Context& context = shared_context();
    const Sites joined = Sites::join({upload_sites(context, random_sites({}, {300}, 0, 9)),
                                      upload_sites(context, random_sites({}, {200, 50}, -20, -12), {}, 2)});
    const Filter filter{.stride = {2}};
    CHECK(RuleBook(joined, filter).rows().download<std::int32_t>() ==
          RuleBook(upload_sites(context, listed(joined), {}, 3), filter).rows().download<std::int32_t>());
}

TEST_CASE("a site outside its grid, or twice in a cloud, is an error that names its row") {
    const auto upload = [](const std::vector<Site>& sites, const SiteGrid& grid = {}) {
        return upload_sites(shared_context(), sites, grid, 2);
    };
    CHECK(upload({{0, 1, 2, 3}, {1, 1, 2, 3}}).size() == 2);
    check_error([&] { upload({{0, 1, 2, 3}, {0, 1, 2, 3}}); }, ErrorCode::invalid_data, {"rows 0 and 1"});
    check_error(
        [&] {
            upload({{0, 4}, {1, 5, -2, 3}, {1, 9}, {1, 5, -2, 3}});
        },
        ErrorCode::invalid_data, {"rows 1 and 3", "[5, -2, 3]"});
    for (const Site& outside : {Site{0, 0, 4, 0}, Site{0, 0, 0, -1}})
        check_error(
            [&] {
                upload({{}, outside}, {.size = {4}});
            },
            ErrorCode::invalid_data, {"row 1", "[4, 4, 4]"});
    check_error(
        [&] {
            upload({{0, 1, 1, 1}, {0, 2, 1, 1}}, {3, Lattice::tetrahedral, {4}});
        },
        ErrorCode::invalid_data, {"row 1", "tetrahedral"});
    for (const std::int64_t far : {1 << 30, INT32_MIN, INT32_MAX})
        check_error([&] { upload({{}, {0, far}}); }, ErrorCode::unsupported, {"row 1", "2^30"});
    const std::int64_t edge = (1 << 30) - 1;
    check_error(
        [&] {
            upload({{0, edge, edge}, {0, -edge, -edge}}, {.dimensions = 4});
        },
        ErrorCode::unsupported, {"four dimensions", "63"});
}

TEST_CASE("sites refuse bad grids, arrays and offsets") {
    const Context& context = shared_context();
    const Array pairs = Array::upload(context, std::vector<std::int32_t>{0, 0, 1, 1}, {2, 2});
    const auto refuses = [](const auto& action, const std::string& words) {
        check_error(action, ErrorCode::invalid_argument, {"Sites", words});
    };
    refuses([&] { Sites{pairs}; }, "int32 [N, 3]");
    refuses([&] { Sites(pairs, {.dimensions = 5}); }, "not 5");
    refuses([&] { Sites(pairs, {.dimensions = 2, .size = {3, 3, 3}}); }, "each of 2 axes");
    refuses([&] { Sites(pairs, {.dimensions = 2, .size = {3, 0}}); }, "not 0");
    refuses([&] { Sites(pairs, {2, Lattice::tetrahedral, {3, 4}}); }, "the same on all axes");
    refuses([&] { Sites(pairs, {.dimensions = 2}, {0, 3}); }, "offsets");
    refuses([&] { Sites::join({}); }, "no parts");
    refuses(
        [&] {
            Sites::join({Sites(pairs, {.dimensions = 2}), Sites(pairs, {.dimensions = 2, .size = {2}})});
        },
        "grids differ");
}
