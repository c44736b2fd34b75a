#include <algorithm>

#include <doctest/doctest.h>
#include <fmt/ranges.h>

#include "nn/grids.hpp"
#include "spatial/scans.hpp"
#include "support/contexts.hpp"
#include "support/errors.hpp"

using namespace pointcl;
using namespace pointcl::test;
using namespace pointcl::test::grids;
using reference::grids::random_sites;
using PlainFilter = reference::grids::Filter;

namespace {

const Filter submanifold{.sites = OutputSites::submanifold};
const Filter halving{.stride = {2}, .padding = {1}};

void check_book(const RuleBook& book, const PlainFilter& filter) {
    const auto expected = reference::grids::rules(listed(book.input()), filter, plain(book.output().grid()));
    CHECK(book.taps() == expected.taps);
    CHECK(book.pairs() == expected.pairs);
    CHECK(book.output().offsets().size() == book.input().offsets().size());
    CHECK(listed(book.output()) == expected.outputs);
    CHECK(book.rows().download<std::int32_t>() == expected.rows);
    const RuleBook inverse = book.inverse();
    CHECK(inverse.rows().download<std::int32_t>() == expected.inverse_rows);
    CHECK(inverse.output().offsets() == book.input().offsets());
    CHECK(inverse.inverse().rows().shape() == book.rows().shape());
}

/// Returns the output.
Sites check_filter(const Sites& input, const Filter& filter) {
    const std::size_t axes = input.grid().dimensions;
    INFO(fmt::format("{} axes, lattice {}, grid {}, size {}, stride {}, padding {}, dilation {}, sites {}",
                     axes, static_cast<int>(input.grid().lattice), input.grid().size, filter.size,
                     filter.stride, filter.padding, filter.dilation, static_cast<int>(filter.sites)));
    PlainFilter same{widened(filter.size, axes), widened(filter.stride, axes), widened(filter.padding, axes),
                     widened(filter.dilation, axes), static_cast<PlainFilter::Outputs>(filter.sites)};
    for (std::size_t axis = 0; axis < axes && filter.sites == OutputSites::submanifold; ++axis) {
        const int size = same.size[axis], simplex = (size - 1) / static_cast<int>(axes + 1);
        same.padding[axis] =
            (input.grid().lattice == Lattice::cubic ? size / 2 : simplex) * same.dilation[axis];
    }
    const RuleBook book(input, filter);
    check_book(book, same);
    return book.output();
}

/// Where the regions of a fractional filter start, from its rule book on the lines that run along the axes.
std::vector<PerAxis> starts_of(const Context& context, const SiteGrid& grid, const FractionalFilter& filter) {
    std::vector<PerAxis> starts(grid.dimensions);
    for (std::size_t axis = 0; axis < grid.dimensions; ++axis) {
        std::vector<Site> line(grid.size[axis]);
        for (int c = 0; c < grid.size[axis]; ++c) line[c][axis + 1] = c;
        const RuleBook book(upload_sites(context, line, grid), filter);
        const auto rows = book.rows().download<std::int32_t>();
        for (std::size_t i = 0; i < rows.size(); i += book.taps()) starts[axis].push_back(rows[i]);
    }
    return starts;
}

void check_fractional(const Context& context, const SiteGrid& grid, const FractionalFilter& filter,
                      std::size_t count) {
    const std::vector<PerAxis> starts = starts_of(context, grid, filter);
    for (std::size_t axis = 0; axis < grid.dimensions; ++axis) {
        const PerAxis& line = starts[axis];
        REQUIRE(std::ssize(line) == filter.output_size[axis]);
        CHECK(line.front() == 0);
        CHECK(line.back() == grid.size[axis] - 2);
        CHECK(std::ranges::adjacent_find(line, [](int a, int b) { return b != a + 1 && b != a + 2; }) ==
              line.end());
    }
    const Sites input = upload_sites(context, random_sites(plain(grid), {count, count}, 0, 19), grid, 2);
    check_book(
        RuleBook(input, filter),
        {.size = PerAxis(grid.dimensions, 2), .dilation = PerAxis(grid.dimensions, 1), .starts = starts});
}

/// Clusters of sites at the corners of a box.
std::vector<Site> far_apart(const Site& corner, std::size_t count) {
    std::vector<Site> sites = random_sites({}, {count, count}, -2, 1);
    for (std::size_t row = 0; row < sites.size(); ++row) {
        for (std::size_t axis = 1; axis < 4; ++axis)
            sites[row][axis] += row % 2 ? corner[axis] : -corner[axis];
    }
    return sites;
}

}  // namespace

TEST_CASE("rule books match the reference in small and in vast boxes" * doctest::test_suite("small")) {
    for (const std::string& layout : layouts) {
        INFO(layout);
        const Context& context = shared_context(layout);
        const SiteGrid corner{3, Lattice::tetrahedral, {7}};
        check_filter(upload_sites(context, random_sites(plain(corner), {9, 0, 5}, 0, 6), corner, 3),
                     {.stride = {2}});
        check_filter(upload_sites(context, far_apart({0, 300, 300, 300}, 8), {}, 2), halving);
        check_filter(upload_sites(context, far_apart({0, 1 << 21, 1 << 21, 1 << 21}, 8), {}, 2), submanifold);
    }
}

TEST_CASE("rule books match the reference on each lattice, in each dimension") {
    const std::vector<Filter> filters{
        {.size = {1}},
        {.size = {2}},
        {.size = {3}, .stride = {2}},
        {.size = {2}, .stride = {3}},
        {.size = {4}, .stride = {2}, .padding = {2}},
        {.size = {3}, .stride = {2}, .padding = {1}, .dilation = {3}},
        {.size = {2}, .stride = {2}, .dilation = {4}},
        halving,
        submanifold,
        {.size = {2}, .sites = OutputSites::submanifold},
        {.size = {5}, .dilation = {2}, .sites = OutputSites::submanifold},
        {.size = {2}, .stride = {2}, .sites = OutputSites::floored},
        {.size = {3}, .stride = {3}, .padding = {1}, .sites = OutputSites::floored},
    };
    for (const std::string& layout : layouts) {
        for (const Lattice lattice : lattices) {
            for (const std::size_t dimensions : {2, 3, 4}) {
                for (const PerAxis& size : {PerAxis{}, PerAxis{10}}) {
                    const SiteGrid grid{dimensions, lattice, size};
                    const auto sites = random_sites(plain(grid), {0, 60, 1, 0, 25}, size.empty() ? -3 : 0,
                                                    size.empty() ? 2 : 9);
                    const Sites input = upload_sites(shared_context(layout), sites, grid, 5);
                    for (const Filter& filter : filters) check_filter(input, filter);
                }
            }
        }
    }
}

TEST_CASE("a filter and a grid may differ from axis to axis") {
    const SiteGrid grid{.size = {21, 30, 70}};
    const Sites input =
        upload_sites(shared_context(), random_sites(plain(grid), {4000, 3000}, 0, 69), grid, 2);
    CHECK(check_filter(input, {{3, 1, 2}, {2, 1, 3}, {0, 1, 2}, {1, 1, 2}}).grid().size ==
          PerAxis{10, 32, 24});
    CHECK(check_filter(input, {{1, 2, 40}, {1, 2, 1}}).grid().size == PerAxis{21, 15, 31});
    CHECK(check_filter(input, {.stride = {2, 4, 7}, .sites = OutputSites::floored}).grid().size ==
          PerAxis{11, 8, 10});
    check_filter(input, {.size = {1, 3, 5}, .dilation = {1, 2, 1}, .sites = OutputSites::submanifold});
}

TEST_CASE("tetrahedral filters have the paper's taps, and reduce a grid to one site") {
    const SiteGrid grid{3, Lattice::tetrahedral, {10}};
    Sites sites = upload_sites(shared_context(), random_sites(plain(grid), {30}, 0, 9), grid);
    const Filter two{.size = {2}}, pooling{.stride = {2}};
    CHECK(RuleBook(sites, two).taps() == 4);
    CHECK(RuleBook(sites, pooling).taps() == 10);
    for (const Filter& filter : {two, pooling, two, pooling}) sites = check_filter(sites, filter);
    CHECK(sites.grid().size == PerAxis{1, 1, 1});
    CHECK(sites.size() == 1);
}

TEST_CASE("sites may spread over the whole range of coordinates") {
    const std::int64_t edge = (1 << 30) - 2;
    for (const std::string& layout : layouts) {
        for (const Site& corner : {Site{0, 1 << 19, 1 << 19, 1 << 18}, Site{0, edge, -edge, edge}}) {
            const Sites input = upload_sites(shared_context(layout), far_apart(corner, 60), {}, 2);
            check_filter(input, submanifold);
            check_filter(check_filter(check_filter(input, halving), {}), {.sites = OutputSites::floored});
        }
    }
    const Sites last = upload_sites(shared_context(), {{0, -(1 << 30)}});
    check_error([&] { RuleBook(last, Filter{}); }, ErrorCode::unsupported, {"out of range"});
}

TEST_CASE("fractional regions cover the grid, one or two sites apart") {
    for (const std::string& layout : layouts) {
        const Context& context = shared_context(layout);
        check_fractional(context, {.size = {20, 13, 9}}, {{13, 7, 8}, 5}, 400);
        check_fractional(context, {.dimensions = 2, .size = {2, 3}}, {{1, 2}}, 3);
        check_fractional(context, {.dimensions = 4, .size = {8, 7, 6, 5}}, {{4, 4, 4, 3}, 9}, 30);
    }
    const SiteGrid grid{.size = {32, 32, 32}};
    const auto pattern = [&](std::uint64_t seed) { return starts_of(shared_context(), grid, {{20}, seed}); };
    CHECK(pattern(1) == pattern(1));
    CHECK(pattern(1) != pattern(2));
}

TEST_CASE("a rule book without sites is empty") {
    const Context& context = shared_context();
    const SiteGrid grid{.size = {8}};
    for (const Filter& filter : {submanifold, halving})
        CHECK(check_filter(upload_sites(context, {}, grid, 2), filter).offsets() == Offsets{0, 0, 0});
    // Between two windows, and after the last.
    for (const Site& unread : {Site{0, 2, 2, 2}, Site{0, 7, 7, 7}})
        CHECK(check_filter(upload_sites(context, {unread}, grid), {.size = {2}, .stride = {4}}).size() == 0);
}

TEST_CASE("a filter that does not suit its grid is an error") {
    const Sites sites = upload_sites(shared_context(), {{}}, {.size = {8}});
    const auto refuses = [&](const auto& filter, const std::string& words,
                             ErrorCode code = ErrorCode::invalid_argument) {
        check_error([&] { RuleBook(sites, filter); }, code, {"RuleBook", words});
    };
    refuses(Filter{.size = {9}}, "does not fit a grid of size [8, 8, 8]");
    refuses(Filter{.size = {}}, "each of 3 axes");
    refuses(Filter{.stride = {0}}, "the stride must be from 1");
    refuses(Filter{.padding = {-1}}, "the padding");
    refuses(Filter{.stride = {2}, .sites = OutputSites::submanifold}, "stride 1");
    refuses(Filter{.size = {17}}, "4913 taps", ErrorCode::unsupported);
    refuses(Filter{.dilation = {600}}, "1024", ErrorCode::unsupported);
    refuses(FractionalFilter{{3}}, "from 4 to 7");
    refuses(FractionalFilter{{8}}, "from 4 to 7");
    check_error([] { RuleBook(upload_sites(shared_context(), {{}}), FractionalFilter{{3}}); },
                ErrorCode::invalid_argument, {"with a size"});
}

TEST_CASE("a rule book of 2^31 entries is refused before it is built") {
    std::vector<Site> line(1 << 19);
    for (std::int64_t row = 0; row < std::ssize(line); ++row) line[row][3] = row;
    const Sites sites = upload_sites(shared_context(), line);
    check_error([&] { RuleBook(sites, Filter{.size = {16}}); }, ErrorCode::unsupported,
                {"524288 sites times 4096 taps"});
}

TEST_CASE("the rule books of a real scan match the reference" * doctest::skip(no_real_data())) {
    const reference::Cloud scan = real_scan("kitti_00_000000.bin");
    const Sites sites =
        voxelize(Batch(Points(shared_context(), PointView(scan))), {.voxel_size = 0.05}).sites;
    CHECK(sites.size() > 80000);
    check_filter(check_filter(check_filter(sites, submanifold), halving), {.size = {2}, .stride = {2}});
}
