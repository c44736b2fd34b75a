#pragma once

#include <optional>

#include "survey/simulate/drive/road.hpp"

namespace pointcl::survey {

/// All that moves. Every position is a formula of time, so that no frame needs the one before it.
class Traffic {
public:
    Traffic(const Road& road, Random random);

    /// How far along the road the scanner's car is.
    [[nodiscard]] double own_progress(double time) const;
    [[nodiscard]] Place own_place(double time) const;

    /// Adds all but the scanner's car.
    void add_to(World& world, const Reach& reach, double time) const;

private:
    struct Lane;

    [[nodiscard]] double moving_time(double time) const;
    [[nodiscard]] double progress(const Lane& lane, double time) const;
    [[nodiscard]] std::optional<double> car_along(const Lane& lane, std::int64_t slot, double progress) const;
    [[nodiscard]] Place car_place(const Lane& lane, std::int64_t slot, double along) const;
    [[nodiscard]] bool is_clear(const Lane& lane, double along, double from, double until) const;
    [[nodiscard]] std::optional<double> crossing_start(double along, double velocity, Random random) const;
    void add_cars(World& world, const Reach& reach, double time) const;
    void add_walkers(World& world, const Reach& reach, double time) const;
    void add_crosser(World& world, std::int64_t bay, double time) const;

    static const std::array<Lane, 3> lanes;

    const Road& road_;
    Random random_;
};

}  // namespace pointcl::survey
