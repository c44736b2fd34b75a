#include <cmath>
#include <numeric>
#include <random>

#include <doctest/doctest.h>

#include "nn/grids.hpp"
#include "support/contexts.hpp"
#include "support/errors.hpp"

using namespace pointcl;
using namespace pointcl::test;
using namespace pointcl::test::grids;

namespace {

void check_film(const Context& context, const Shape& shape, const SiteGrid& grid) {
    constexpr float threshold = 5;
    const std::size_t channels = shape.back(),
                      frame = std::reduce(shape.begin() + 1, shape.end(), 1UL, std::multiplies{});
    std::mt19937 random(1);
    std::vector<float> film(shape[0] * frame);
    for (float& value : film) value = static_cast<float>(random() % 10);
    film[film.size() / 2] = NAN;

    std::vector<Site> sites;
    std::vector<float> features;
    for (std::size_t first = 0; first + frame < film.size(); first += channels) {
        Site site{};
        for (std::size_t axis = grid.dimensions, pixel = first / channels; axis-- > 0; pixel /= shape[axis]) {
            const double spare = grid.size[axis] - static_cast<double>(shape[axis] - (axis == 0));
            site[axis + 1] = std::llround(static_cast<double>(pixel % shape[axis]) + std::floor(spare / 2));
        }
        std::vector<float> changes;
        for (std::size_t i = first; i < first + channels; ++i)
            changes.push_back(std::abs(film[i + frame] - film[i]) > threshold ? film[i + frame] - film[i]
                                                                              : 0);
        if (!plain(grid).holds(site) || changes == std::vector<float>(channels)) continue;
        sites.push_back(site);
        features.insert(features.end(), changes.begin(), changes.end());
    }
    const Voxels voxels = frame_differences(Array::upload(context, film, shape), threshold, grid);
    CHECK(listed(voxels.sites) == sites);
    CHECK(voxels.features.shape() == Shape{sites.size(), channels});
    CHECK(voxels.features.download<float>() == features);
}

}  // namespace

TEST_CASE("a film's sites are where its frames differ" * doctest::test_suite("small")) {
    for (const std::string& layout : layouts)
        check_film(shared_context(layout), {4, 5, 6, 2}, {.size = {6, 2, 6}});
}

TEST_CASE("films of any dimension and length are centred and cropped") {
    const Context& context = shared_context();
    check_film(context, {20, 45, 70, 3}, {.size = {40, 30, 100}});
    check_film(context, {7, 9, 8, 11, 1}, {.dimensions = 4, .size = {3, 20, 8, 8}});
    check_film(context, {30, 50, 1}, {.dimensions = 2, .size = {29, 51}});
    check_film(context, {1, 4, 4, 1}, {.size = {4, 4, 4}});
    CHECK(frame_differences(Array::upload(context, std::vector<float>(), {0, 4, 4, 3}), 0, {.size = {4}})
              .sites.size() == 0);
}

TEST_CASE("frame differences refuse bad films, thresholds and grids") {
    const Array film = Array::upload(shared_context(), std::vector<float>(8), {2, 2, 2, 1});
    const auto refuses = [&](float threshold, const SiteGrid& grid, const std::string& words) {
        check_error([&] { frame_differences(film, threshold, grid); }, ErrorCode::invalid_argument,
                    {"frame_differences", words});
    };
    refuses(1, {}, "with a size");
    refuses(1, {3, Lattice::tetrahedral, {9}}, "cubic");
    refuses(1, {.dimensions = 4, .size = {9}}, "[T, D, H, W, C]");
    refuses(NAN, {.size = {9}}, "threshold");
}
