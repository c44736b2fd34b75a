#pragma once

#include <cstdint>
#include <vector>

#include <pointcl/detection.hpp>

namespace pointcl::survey {

/// Tells quickly whether a point lies in or near one of some boxes. Places are in metres from an origin.
class Surroundings {
public:
    /// The boxes must be finite.
    Surroundings(const std::vector<Detection>& boxes, const Vector3& origin);

    /// For a place within `reach` of the origin.
    [[nodiscard]] bool hold(const Vector3& place) const {
        const std::uint32_t suspects = suspects_[slot(cell_of(place[0]), cell_of(place[1]))];
        return suspects != 0 && any_holds(suspects, place);
    }

    static constexpr double reach = 100'000;

private:
    struct GrownBox {
        Vector3 centre;
        Vector3 half;
        double cosine;
        double sine;
    };

    static constexpr int side = 128;
    static constexpr double cell = 2;

    static int cell_of(double coordinate) { return static_cast<int>((coordinate + reach) / cell); }
    static std::size_t slot(unsigned column, unsigned row) { return row % side * side + column % side; }
    [[nodiscard]] bool any_holds(std::uint32_t suspects, const Vector3& place) const;

    std::vector<GrownBox> boxes_;
    /// A plan that wraps around. Bit b of a cell says that box b, or b + 32 and so on, may touch it.
    std::vector<std::uint32_t> suspects_;
};

}  // namespace pointcl::survey
