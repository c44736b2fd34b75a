#include <cmath>
#include <random>

#include "spatial/searches.hpp"

namespace pointcl::test {

TEST_SUITE("small") {
    TEST_CASE("Morton codes interleave the cell's bits") {
        std::mt19937 random(3);
        for (const std::string& layout : layouts) {
            for (const int bits : {32, 64}) {
                const std::uint32_t cells = 1U << bits / 3;
                reference::Cloud points{{2, 3, 4}, {-5, 0, 1e9}, {0, NAN, 0}};
                std::vector<std::uint64_t> expected{282, reference::morton_code(0, 0, cells - 1),
                                                    UINT64_MAX >> (64 - bits)};
                while (points.size() < 77) {
                    const std::uint32_t x = random() % cells, y = random() % cells, z = random() % cells;
                    points.push_back({x + 0.5, y + 0.5, z + 0.5});
                    expected.push_back(reference::morton_code(x, y, z));
                }
                const Array codes =
                    morton_codes(Points(shared_context(layout), PointView(points)), {bits, Vector3{}, 1});
                if (bits == 64) CHECK(codes.download<std::uint64_t>() == expected);
                if (bits == 32) CHECK(std::ranges::equal(codes.download<std::uint32_t>(), expected));
            }
        }
    }

    TEST_CASE("the default Morton grid just covers the points") {
        const reference::Cloud corners{{10, 20, 30}, {14, 24, 34}, {12, 20, 30}};
        CHECK(morton_codes(Points(shared_context(), PointView(corners)), {32}).download<std::uint32_t>() ==
              std::vector<std::uint32_t>{0, (1U << 30) - 1, 1U << 27});
        const Points none(shared_context(), PointView());
        CHECK(morton_codes(none).size() == 0);
        check_error([&] { morton_codes(none, {48}); }, ErrorCode::invalid_argument, {"48"});
    }
}

}  // namespace pointcl::test
