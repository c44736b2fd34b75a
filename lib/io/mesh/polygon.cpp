#include "io/mesh/polygon.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/fail.hpp"
#include "core/vectors.hpp"

namespace pointcl::io::mesh {

double PolygonCutter::turn(const Corner& a, const Corner& b, const Corner& c) {
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

double PolygonCutter::turn_at(std::size_t corner) const {
    const Corner& tip = corners_[corner];
    return turn(corners_[tip.previous], tip, corners_[tip.next]);
}

double PolygonCutter::flatten(std::span<const Triangle> fan) {
    using namespace vectors;
    const auto offset = [&](std::int32_t row) { return vertices_[row] - vertices_[fan[0][0]]; };
    Vector3 normal{};
    for (const Triangle& triangle : fan) normal = normal + cross(offset(triangle[1]), offset(triangle[2]));

    // Dropping an axis rounds nothing, so corners in a line stay in a line.
    const auto up = std::ranges::max_element(normal, {}, [](double part) { return std::abs(part); });
    const auto up_axis = static_cast<std::size_t>(up - normal.begin());
    const std::size_t count = fan.size() + 2;
    limit_.require(count * (sizeof(Corner) + 8 * sizeof(std::size_t)), "a face");
    corners_.resize(count);
    for (std::size_t i = 0; i < count; ++i) {
        const std::int32_t row = i < 2 ? fan[0][i] : fan[i - 2][2];
        const Vector3 position = offset(row);
        corners_[i] = {.row = row,
                       .x = position[(up_axis + 1) % 3],
                       .y = position[(up_axis + 2) % 3] * (*up < 0 ? -1 : 1),
                       .previous = (i == 0 ? count : i) - 1,
                       .next = i + 1 == count ? 0 : i + 1};
    }
    return std::abs(*up);
}

void PolygonCutter::note_if_dent(std::size_t corner) {
    if (corners_[corner].is_dent || turn_at(corner) > 0) return;
    corners_[corner].is_dent = true;
    dents_.push_back(corner);
}

bool PolygonCutter::is_ear(std::size_t corner) {
    constexpr std::uint64_t most_steps = std::uint64_t{1} << 29;
    if (++steps_ > most_steps) {
        fail(ErrorCode::unsupported, "a face of {} corners is too intricate to cut; export it as triangles",
             corners_.size());
    }
    const Corner& b = corners_[corner];
    const Corner& a = corners_[b.previous];
    const Corner& c = corners_[b.next];
    if (b.coincides(a) || a.coincides(c)) return true;  // a repeated corner or a spike covers nothing
    if (!(turn(a, b, c) > 0)) return false;
    steps_ += dents_.size();
    return std::ranges::none_of(dents_, [&](std::size_t index) {
        const Corner& dent = corners_[index];
        if (dent.clipped || turn(c, a, dent) < 0 || turn(a, b, dent) < 0 || turn(b, c, dent) < 0)
            return false;
        // An outline meets its own corners where it leads to a hole and back.
        return !dent.coincides(a) && !dent.coincides(b) && !dent.coincides(c);
    });
}

Triangle PolygonCutter::clip(std::size_t corner) {
    Corner& tip = corners_[corner];
    tip.clipped = true;
    corners_[tip.previous].next = tip.next;
    corners_[tip.next].previous = tip.previous;
    for (const std::size_t neighbour : {tip.previous, tip.next}) {
        note_if_dent(neighbour);
        candidates_.push_back(neighbour);
    }
    return {corners_[tip.previous].row, tip.row, corners_[tip.next].row};
}

bool PolygonCutter::recut(std::span<Triangle> fan) {
    const double area = flatten(fan);
    dents_.clear();
    for (std::size_t corner = 0; corner < corners_.size(); ++corner) note_if_dent(corner);
    if (dents_.empty()) return true;

    steps_ = 0;
    std::size_t done = 0;
    for (bool found = true; found && done < fan.size();) {
        found = false;
        candidates_.resize(corners_.size());
        std::iota(candidates_.begin(), candidates_.end(), 0);
        steps_ += corners_.size();
        for (std::size_t i = 0; i < candidates_.size() && done < fan.size(); ++i) {
            const std::size_t corner = candidates_[i];
            if (corners_[corner].clipped || !is_ear(corner)) continue;
            fan[done++] = clip(corner);
            found = true;
        }
    }

    // What has no ear is flat or crosses itself. Any cut keeps its outline, and so its winding number.
    constexpr double rounding = 1e-6;
    bool simple = true;
    for (std::size_t corner = 0; done < fan.size(); ++corner) {
        if (corners_[corner].clipped) continue;
        if (turn_at(corner) < -rounding * area) simple = false;
        fan[done++] = clip(corner);
    }
    return simple;
}

}  // namespace pointcl::io::mesh
