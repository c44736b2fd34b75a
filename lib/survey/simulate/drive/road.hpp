#pragma once

#include <array>
#include <cstdint>

#include "survey/simulate/objects.hpp"

namespace pointcl::survey {

/// The street's cross-section, in metres from its middle. Each thing keeps to its own strip, so that only
/// people who cross could meet another.
namespace strip {
constexpr double lane_width = 3.2;  ///< There are three lanes.
constexpr double parking = 6;
constexpr double kerb = 7.2;
constexpr double furniture = 7.85;
constexpr std::array<double, 2> walking{8.9, 9.8};
constexpr double plots = 10.6;
}  // namespace strip

constexpr double pavement_height = 0.12;

/// The street is laid out in bays, each with room for a parked car on either side.
constexpr double bay_length = 6.4;

/// A row of things along the street, numbered by slot. Each has its own random stream and instance numbers.
enum class Row : std::uint8_t {
    own_lane,
    passing_lane,
    oncoming_lane,
    walkers,
    crossers,
    parking,
    furniture,
    plots,
    forecourts,
    count
};

struct Slot {
    Row row;
    std::int64_t number;

    /// Never 0. It comes round again after 2^28 slots.
    [[nodiscard]] std::uint32_t instance() const;
};

/// A winding street over gentle hills, which runs along x without end.
class Road {
public:
    explicit Road(Random random);

    /// `across` metres to the left of where the middle has x = `along`, facing forward but for `turn`.
    [[nodiscard]] Place place(double along, double across, double turn = 0) const;
    [[nodiscard]] double height(double x, double y) const;
    [[nodiscard]] Material cover(double x, double y) const;

    [[nodiscard]] Random random_of(const Slot& slot) const;
    /// Such a bay is kept clear on both sides.
    [[nodiscard]] bool is_crossing(std::int64_t bay) const;

private:
    struct Course {
        double y;
        double slope;
    };

    [[nodiscard]] Course course(double x) const;

    Random random_;
    std::array<double, 4> phases_{};
};

/// The part of the street that a frame can see.
struct Reach {
    double from;
    double to;

    /// Calls visit(number) for the slots at number * spacing + shift, and for one more at either end.
    template <class Visit>
    void each_slot(double spacing, double shift, const Visit& visit) const {
        const auto last = static_cast<std::int64_t>(std::ceil((to - shift) / spacing));
        for (auto slot = static_cast<std::int64_t>(std::floor((from - shift) / spacing)); slot <= last;
             ++slot)
            visit(slot);
    }
};

}  // namespace pointcl::survey
