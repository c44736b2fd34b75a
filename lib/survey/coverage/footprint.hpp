#pragma once

#include "survey/coverage/bands.hpp"
#include "survey/coverage/hull.hpp"
#include "survey/regions/shape.hpp"

namespace pointcl::survey {

/// The ground that an airborne survey is judged on, as lengths.
struct Ground {
    Box box = no_box;
    double area = 0;
    std::uint64_t strays = 0;  ///< Points that lie far outside it.
    /// The ranges of x that lie inside at a y. They may overlap.
    std::function<std::vector<Vector2>(double)> cut_at;
    /// The same without a fringe that may lie outside the true edge.
    std::function<std::vector<Vector2>(double)> core_at;
};

/// The ground inside any of the shapes.
Ground ground_within(std::vector<RegionShape> shapes, double spacing);

/// Finds the ground that points cover, with the gaps in it but without the bays and corners around it.
class Footprint {
public:
    Footprint(double spacing, std::size_t most_bands)
        : rows_(2 * spacing, most_bands), columns_(2 * spacing, most_bands) {}

    void add(std::span<const Vector2> positions);
    void write_to(TallyWriter& tally) const;
    void add_from(TallyReader& tally);
    [[nodiscard]] Ground ground() const;

private:
    std::uint64_t points_ = 0;
    Hull hull_;
    Bands rows_;
    Bands columns_;
};

}  // namespace pointcl::survey
