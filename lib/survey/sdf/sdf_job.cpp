#include <pointcl/sdf_job.hpp>

#include <algorithm>

#include <pointcl/mesh_file.hpp>

#include "core/fail.hpp"
#include "sdf/methods.hpp"
#include "survey/job/outputs.hpp"
#include "survey/sdf/results.hpp"
#include "survey/sdf/samples.hpp"

namespace pointcl::survey {
namespace {

void require(bool holds, const char* rule) {
    if (!holds) fail(ErrorCode::invalid_argument, "sdf: {}", rule);
}

SdfJobOptions with_implied_results(SdfJobOptions options) {
    options.sdf.gradients |= !options.gradients.empty();
    options.sdf.closest_points |= !options.closest_points.empty();
    options.sdf.triangles |= !options.triangles.empty();
    options.sdf.objects |= !options.objects.empty();
    return options;
}

void check(const Job& job, const SdfJobOptions& options) {
    const SdfOptions& sdf = options.sdf;
    require(!options.meshes.empty(), "no mesh is named");
    require(job.inputs.size() == (options.grid ? 0 : 1),
            "the samples must be either a grid or one point file");
    require(job.out_dir.empty() && job.only.empty(), "the results go to outputs, not to a folder");
    require(job.devices.size() <= 1, "it runs on one device");
    require(sdf.band > 0, "the band must be above 0");
    require(!sdf::is_vertex_method(sdf.method) || !(sdf.gradients || sdf.closest_points || sdf.triangles),
            "the vertex methods give no gradients, closest points or triangles");
    for (const PosedMesh& posed : options.meshes) {
        if (std::ranges::count(job.outputs, place_of(posed.mesh), place_of) > 0)
            io::check_replaceable(posed.mesh);
    }
    if (options.grid) return check_grid(*options.grid, options, !picture_paths(job).empty());
    require(!options.bounds && !options.slice, "bounds and slices need a grid");
}

void check_field_name(const std::string& name, const Columns& columns) {
    Columns further(columns.begin(), columns.end() - 1);
    for (const Field& field : point_fields(further)) further.push_back(field);
    if (std::ranges::count(further, name, &Field::name) > 0)
        fail(ErrorCode::invalid_argument, "sdf: another result has the name '{}'", name);
}

std::string title_of(const Job& job, const std::vector<PosedMesh>& meshes) {
    std::string title = meshes.front().mesh.filename().string();
    if (meshes.size() > 1) title += fmt::format(" and {} more", meshes.size() - 1);
    return job.inputs.empty() ? title : job.inputs.front().filename().string() + " against " + title;
}

}  // namespace

SdfReport signed_distance(const Job& job, const SdfJobOptions& options) {
    const SdfJobOptions asked = with_implied_results(options);
    check(job, asked);
    Operation operation = sdf_operation(asked.sdf);
    operation.needs_inputs = !asked.grid;
    operation.title = title_of(job, asked.meshes);
    check_field_name(job.field, operation.columns);
    Job without_arrays = job;
    const ArrayPaths arrays = take_array_paths(without_arrays, asked, operation.columns);

    Run run(without_arrays, operation);
    SdfReport found;
    run.monitor.supervise([&] {
        found = asked.grid ? sample_grid(run, *asked.grid, asked, arrays) : sample_scan(run, asked, arrays);
        write_pages(run);
    });
    found.report = run.finish();
    return found;
}

}  // namespace pointcl::survey
