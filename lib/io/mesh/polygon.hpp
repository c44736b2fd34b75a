#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <pointcl/mesh.hpp>

#include "io/memory_limit.hpp"

namespace pointcl::io::mesh {

/// Cuts polygons by ear clipping. Every edge of the outline survives, even between corners in a line, so
/// a closed mesh stays closed.
class PolygonCutter {
public:
    PolygonCutter(std::span<const Vector3> vertices, MemoryLimit limit)
        : vertices_(vertices), limit_(limit) {}

    /// Takes a polygon as the fan around its first corner, and replaces that with as many triangles that
    /// lie inside it. Returns false if the outline crosses itself, so that some had to be flipped.
    bool recut(std::span<Triangle> fan);

private:
    struct Corner {
        std::int32_t row = 0;
        double x = 0;
        double y = 0;
        std::size_t previous = 0;
        std::size_t next = 0;
        bool clipped = false;
        bool is_dent = false;

        [[nodiscard]] bool coincides(const Corner& other) const { return x == other.x && y == other.y; }
    };

    /// Twice the area; positive if the three run anticlockwise.
    static double turn(const Corner& a, const Corner& b, const Corner& c);
    [[nodiscard]] double turn_at(std::size_t corner) const;

    /// Lays the outline in a plane, anticlockwise, and returns twice its area there.
    double flatten(std::span<const Triangle> fan);
    void note_if_dent(std::size_t corner);
    bool is_ear(std::size_t corner);
    Triangle clip(std::size_t corner);

    std::span<const Vector3> vertices_;
    MemoryLimit limit_;
    std::vector<Corner> corners_;
    std::vector<std::size_t> dents_;  ///< Corners that have not been convex. Only they can lie in an ear.
    std::vector<std::size_t> candidates_;
    std::uint64_t steps_ = 0;
};

}  // namespace pointcl::io::mesh
