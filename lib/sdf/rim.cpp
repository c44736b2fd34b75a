#include "sdf/rim.hpp"

#include <algorithm>
#include <numbers>

#include "core/boxes.hpp"
#include "core/vectors.hpp"

namespace pointcl::sdf {
namespace {

using namespace vectors;

/// The most that one dipole may miss the winding number by. Most miss by far less.
constexpr double dipole_error = 0.002;

/// Triangles between some edges and their chord.
struct Lid {
    Box box;
    Vector3 area{};
    double unsigned_area = 0;

    void add(const Lid& other) {
        grow(box, other.box);
        area = area + other.area;
        unsigned_area += other.unsigned_area;
    }
};

class RimBuilder {
public:
    explicit RimBuilder(const JoinedMesh& mesh) : mesh_(mesh) {}

    std::vector<RimPart> parts;

    Lid add_loops(std::span<const Loop*> loops) {
        if (loops.size() == 1) return add_stretch(*loops[0], 0, loops[0]->size());
        halve(loops, [&](const Loop* loop) { return mesh_.vertices[loop->front()]; });
        const auto middle = loops.begin() + std::ssize(loops) / 2;

        const std::size_t own = parts.size();
        parts.emplace_back();
        Lid lid = add_loops({loops.begin(), middle});
        lid.add(add_loops({middle, loops.end()}));
        return finish(own, lid);
    }

private:
    Lid add_stretch(const Loop& loop, std::size_t begin, std::size_t end) {
        const Vector3 &from = mesh_.vertices[loop[begin]], &to = mesh_.vertices[loop[end % loop.size()]];
        const std::size_t own = parts.size(), middle = (begin + end) / 2;
        parts.push_back({.from = narrowed(from), .to = narrowed(to), .has_chord = from != to});
        Lid lid{{from, from}};
        grow(lid.box, to);
        if (end - begin > 1) {
            const Vector3 area = 0.5 * cross(mesh_.vertices[loop[middle]] - from, to - from);
            lid.add({lid.box, area, length(area)});
            lid.add(add_stretch(loop, begin, middle));
            lid.add(add_stretch(loop, middle, end));
        }
        return finish(own, lid);
    }

    Lid finish(std::size_t own, const Lid& lid) {
        constexpr double rounding = 1e-6, pi = std::numbers::pi;
        const double radius = length(lid.box.max - lid.box.min) / 2 + rounding;
        const double far = radius + std::cbrt(lid.unsigned_area * radius / (2 * pi * dipole_error));
        parts[own].centre = narrowed(0.5 * (lid.box.min + lid.box.max), radius * radius);
        parts[own].area = narrowed(1 / (4 * pi) * lid.area, far * far);
        parts[own].next = static_cast<std::uint32_t>(parts.size());
        return lid;
    }

    const JoinedMesh& mesh_;
};

}  // namespace

std::vector<RimPart> build_rim_tree(const JoinedMesh& mesh, const std::vector<Loop>& loops) {
    if (loops.empty()) return {};
    std::vector<const Loop*> order(loops.size());
    std::ranges::transform(loops, order.begin(), [](const Loop& loop) { return &loop; });
    RimBuilder builder(mesh);
    builder.add_loops(order);
    return std::move(builder.parts);
}

}  // namespace pointcl::sdf
