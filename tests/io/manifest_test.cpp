#include <sstream>

#include <pointcl/mesh_file.hpp>

#include "io/clouds.hpp"

using namespace pointcl;
using namespace pointcl::test;

namespace {

Names split_at_tabs(const std::string& line) {
    Names cells;
    std::istringstream stream(line);
    for (std::string cell; std::getline(stream, cell, '\t');) cells.push_back(cell);
    return cells;
}

/// The manifest rounds to six decimals.
void check_corner(const Vector3& corner, const std::string& listed) {
    std::istringstream stream(listed);
    for (const double value : corner) {
        double expected = 0;
        stream >> expected;
        CHECK_MESSAGE(std::abs(value - expected) <= 1e-6, value, " against ", listed);
    }
}

}  // namespace

TEST_CASE("every real file gives the count and box of the manifest, and its units survive" *
          doctest::skip(no_real_data())) {
    std::istringstream manifest(load(real_data() / "MANIFEST.tsv"));
    std::size_t checked = 0;
    for (std::string line; std::getline(manifest, line);) {
        if (!line.starts_with("formats/") && !line.starts_with("scans/")) continue;
        const Names cells = split_at_tabs(line);
        const std::filesystem::path path = real_data() / cells[0];
        if (path.extension() == ".label") continue;  // classes without points
        INFO(cells[0]);
        Cloud cloud;
        try {
            cloud = io::read(path);
        } catch (const Error& error) {
            const std::string message = error.what();
            const bool lacks_laszip = error.code() == ErrorCode::unsupported && path.extension() == ".laz" &&
                                      message.find("install") != std::string::npos;
            CHECK_MESSAGE(lacks_laszip, message);
            continue;
        }
        CHECK(cloud.size() == std::stoull(cells[6]));
        Extent extent;
        extent.add(cloud.points());
        check_corner(extent.box.min, cells[7]);
        check_corner(extent.box.max, cells[8]);
        for (const char* name : {"a.ply", "a.pcd"}) {
            Notices notices;
            const Crs kept =
                read_as(name, written_as(name, {.crs = cloud.crs}, {.warn = notices.sink()})).crs;
            // A unit alone has no WKT. The loss of E57's metres changes no length, so it needs no notice.
            if (cloud.crs.wkt.empty() && (notices.hold("CRS") || path.extension() == ".e57")) continue;
            CHECK(kept.geographic == cloud.crs.geographic);
            CHECK(kept.metres_per_unit.has_value() == cloud.crs.metres_per_unit.has_value());
            for (std::size_t axis = 0; axis < 3 && kept.metres_per_unit && cloud.crs.metres_per_unit;
                 ++axis) {
                CHECK((*kept.metres_per_unit)[axis] ==
                      doctest::Approx((*cloud.crs.metres_per_unit)[axis]).epsilon(1e-9));
            }
        }
        ++checked;
    }
    CHECK(checked > 0);
}

TEST_CASE("every real mesh gives the triangles and box of the manifest" * doctest::skip(no_real_data())) {
    std::istringstream manifest(load(real_data() / "MANIFEST.tsv"));
    std::ptrdiff_t checked = 0;
    for (std::string line; std::getline(manifest, line);) {
        if (!line.starts_with("meshes/")) continue;
        const Names cells = split_at_tabs(line);
        INFO(cells[0]);
        Notices notices;
        const Mesh mesh = io::read_mesh(real_data() / cells[0], {.warn = notices.sink()});
        CHECK(notices.text == "");
        CHECK(mesh.triangles.size() == std::stoull(cells[6]));
        Numbers corners;  // some files hold vertices that no face uses
        for (const Triangle& triangle : mesh.triangles) {
            for (const int row : triangle)
                std::ranges::copy(mesh.vertices.at(row), std::back_inserter(corners));
        }
        Extent extent;
        extent.add(PointView(corners));
        check_corner(extent.box.min, cells[7]);
        check_corner(extent.box.max, cells[8]);
        ++checked;
    }
    CHECK(checked == std::distance(std::filesystem::directory_iterator(real_data() / "meshes"), {}));
}
