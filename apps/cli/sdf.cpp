#include <fmt/format.h>

#include "commands.hpp"
#include "job_report.hpp"

namespace cli {
namespace {

namespace survey = pointcl::survey;

void report_mesh(Run& run, const survey::PosedMesh& files, const survey::MeshReport& mesh) {
    const pointcl::MeshFacts& facts = mesh.facts;
    run.json["meshes"].push_back({{"file", files.mesh},
                                  {"pose", files.pose.empty() ? Json() : Json(files.pose)},
                                  {"vertices", facts.vertices},
                                  {"triangles", facts.triangles},
                                  {"min", facts.box.min},
                                  {"max", facts.box.max},
                                  {"closed", facts.closed},
                                  {"convex", facts.convex},
                                  {"open_edges", facts.open_edges},
                                  {"non_manifold_edges", facts.non_manifold_edges},
                                  {"degenerate_triangles", facts.degenerate_triangles},
                                  {"duplicate_triangles", facts.duplicate_triangles},
                                  {"flipped_triangles", facts.flipped_triangles},
                                  {"crossing_triangles", mesh.crossing_triangles},
                                  {"inside_out", facts.inside_out}});
    run.say(run.arguments.sdf.convex_hull ? "hull of" : "mesh", "{} ({} triangles, {})", files.mesh.string(),
            grouped(facts.triangles),
            facts.convex   ? "convex"
            : facts.closed ? "closed"
                           : "open");
}

void report_grid(Run& run, const pointcl::Grid& grid, const pointcl::Vector3& spacing) {
    const auto& [min, max] = grid.bounds;
    run.json["grid"] = {{"shape", grid.shape}, {"min", min}, {"max", max}, {"spacing", spacing}};
    run.say("grid", "{}, spaced {:.4g}", fmt::join(grid.shape, " x "), fmt::join(spacing, " x "));
    run.say("bounds", "{:.10g} to {:.10g}", fmt::join(min, " "), fmt::join(max, " "));
}

}  // namespace

void sdf_command(Run& run) {
    const survey::SdfJobOptions& options = run.arguments.sdf;
    if (!options.grid && run.arguments.job.inputs.empty()) usage_error("sdf needs --grid N or --points FILE");
    const survey::SdfReport found = survey::signed_distance(run.job(), options);
    for (std::size_t i = 0; i < found.meshes.size(); ++i)
        report_mesh(run, options.meshes[i], found.meshes[i]);
    if (found.grid) report_grid(run, *found.grid, found.spacing);
    report_points(run, found.report);
    report_values(run, found.report);
    report_work(run, found.report);
}

}  // namespace cli
