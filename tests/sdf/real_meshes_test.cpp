#include <cmath>

#include <pointcl/mesh_file.hpp>

#include "sdf/surfaces.hpp"
#include "support/files.hpp"

namespace pointcl::test {
namespace {

reference::Mesh real_mesh(const std::filesystem::path& name) {
    Mesh mesh = io::read_mesh(real_data() / "meshes" / name);
    return {std::move(mesh.vertices), std::move(mesh.triangles)};
}

TEST_CASE("real meshes, close to their surfaces and around them" * doctest::skip(no_real_data())) {
    std::size_t signed_meshes = 0;
    for (const auto& file : std::filesystem::directory_iterator(real_data() / "meshes")) {
        INFO(file.path().filename());
        const reference::Mesh mesh = real_mesh(file);
        const Surface surface = surface_of(mesh);
        const MeshFacts& facts = surface.facts();
        const reference::Cloud points =
            reference::probes(mesh, std::min<std::size_t>(3000, 3'000'000 / facts.triangles));
        auto values = distances_at(surface, points);
        // The reference turns no faces.
        const bool has_given_sign = facts.flipped_triangles == 0 && !facts.inside_out;
        signed_meshes += has_given_sign;
        CHECK(reference::sdf_fault(mesh, points, values, has_given_sign ? 0.5 : NAN) == "");
    }
    CHECK(signed_meshes > 20);
}

TEST_CASE("the hulls of robot links are climbed exactly" * doctest::skip(no_real_data())) {
    for (const char* name : {"panda_finger.stl", "panda_hand.stl", "panda_link0.stl", "panda_link1.stl",
                             "ur5_forearm.stl", "ur5_upperarm.stl"}) {
        INFO(name);
        const Mesh hull = convex_hull(PointView(real_mesh(name).vertices));
        check_exact({hull.vertices, hull.triangles}, {SdfMethod::convex}, 11);
    }
}

}  // namespace
}  // namespace pointcl::test
