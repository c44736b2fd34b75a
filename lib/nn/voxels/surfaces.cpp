// Meshes and lines into voxels. The host cuts them into shards, in doubles, and the device does the rest.

#include <cmath>

#include <pointcl/voxels.hpp>

#include "nn/lattice/collect.hpp"
#include "nn/voxels/placement.hpp"
#include "nn/voxels/shards.hpp"

namespace pointcl {
namespace nn {
namespace {

/// Shards overlap, and even so these stay countable in 32 bits.
constexpr double max_touched_voxels = 1 << 28;

/// Vertices in a lattice, and the triangles of each cloud among them.
class Soup {
public:
    explicit Soup(const Placement& placement) : map_(placement), cutter_(map_.grid) {}

    /// The vertices that `add` counts from now on. `owner` and the cloud name them in an error.
    void set_vertices(const std::vector<Vector3>& vertices, std::string_view owner, std::size_t cloud) {
        first_ = positions_.size();
        owner_ = owner;
        cloud_ = cloud;
        for (const Vector3& vertex : vertices) {
            const bool is_valid =
                std::ranges::all_of(vertex, [](double value) { return std::abs(value) <= 1e18; });
            positions_.push_back(is_valid ? map_(vertex) : Vector3{NAN});
        }
    }

    [[nodiscard]] bool is_valid(std::size_t vertex) const {
        return !std::isnan(positions_[first_ + vertex][0]);
    }

    void add(std::size_t a, std::size_t b, std::size_t c) {
        if (!is_valid(a) || !is_valid(b) || !is_valid(c)) return;
        for (const std::size_t vertex : {a, b, c}) {
            if (!cutter_.allows(positions_[first_ + vertex]))
                refuse_out_of_range(fmt::format("vertex {} of {} {}", vertex, owner_, cloud_));
        }
        faces_.push_back({{first_ + a, first_ + b, first_ + c}, cloud_});
        touched_ += cutter_.estimate(corners_of(faces_.back()));
    }

    Voxels voxelize(const Context& context, std::size_t clouds) {
        if (touched_ > max_touched_voxels) {
            fail(ErrorCode::unsupported,
                 "voxelize: the triangles and lines touch about {:.3g} voxels in all, and the limit is 2^28. "
                 "Use "
                 "larger voxels, or a smaller grid",
                 touched_);
        }
        const auto expected = static_cast<std::size_t>(touched_);
        Runtime& runtime = runtime_of(context);
        return runtime.stage("voxels", [&] {
            cutter_.reserve(faces_.size());
            for (const Face& face : faces_) cutter_.cut(corners_of(face), face.cloud);
            const Buffer shards = runtime.upload(cutter_.shards());
            const std::size_t count = cutter_.shards().size();
            const Sites sites = make_sites(context, map_.grid,
                                           collect_sites(runtime, {.file = "nn/voxels/shards.cl",
                                                                   .kernel = "touch_shards",
                                                                   .items = count,
                                                                   .arguments = {shards, count},
                                                                   .expected = expected,
                                                                   .clouds = clouds,
                                                                   .box = cutter_.box(),
                                                                   .corner = corner_of(map_.grid)}));
            return Voxels{sites, ones_for(sites)};
        });
    }

private:
    struct Face {
        std::array<std::size_t, 3> vertices;
        std::size_t cloud;
    };

    [[nodiscard]] Corners corners_of(const Face& face) const {
        return {positions_[face.vertices[0]], positions_[face.vertices[1]], positions_[face.vertices[2]]};
    }

    LatticeMap map_;
    ShardCutter cutter_;
    std::vector<Vector3> positions_;
    std::vector<Face> faces_;
    double touched_ = 0;
    std::size_t first_ = 0;  ///< Of the present vertices.
    std::string_view owner_;
    std::size_t cloud_ = 0;
};

}  // namespace
}  // namespace nn

Voxels voxelize(const Context& context, std::span<const Mesh> meshes, const Placement& placement) {
    nn::Soup soup(placement);
    for (std::size_t cloud = 0; cloud < meshes.size(); ++cloud) {
        const Mesh& mesh = meshes[cloud];
        soup.set_vertices(mesh.vertices, "mesh", cloud);
        for (const Triangle& triangle : mesh.triangles) {
            for (const std::int32_t vertex : triangle) {
                if (vertex >= 0 && vertex < std::ssize(mesh.vertices)) continue;
                fail(ErrorCode::invalid_data,
                     "voxelize: triangle {} of mesh {} names vertex {}, and there are {}",
                     &triangle - mesh.triangles.data(), cloud, vertex, mesh.vertices.size());
            }
            soup.add(triangle[0], triangle[1], triangle[2]);
        }
    }
    return soup.voxelize(context, meshes.size());
}

Voxels voxelize(const Context& context, std::span<const std::vector<Polyline>> drawings,
                const Placement& placement) {
    nn::Soup soup(placement);
    for (std::size_t cloud = 0; cloud < drawings.size(); ++cloud) {
        for (const Polyline& line : drawings[cloud]) {
            soup.set_vertices(line, "a line of drawing", cloud);
            for (std::size_t from = 0; from < line.size(); ++from) {
                const std::size_t to = from + 1 < line.size() && soup.is_valid(from + 1) ? from + 1 : from;
                soup.add(from, to, to);
            }
        }
    }
    return soup.voxelize(context, drawings.size());
}

}  // namespace pointcl
