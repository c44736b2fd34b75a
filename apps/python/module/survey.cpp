// Jobs from files to files. pointcl/survey.py documents the options, and gives the results their classes.

#include <tuple>

#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "arrays.hpp"
#include "networks.hpp"
#include "reports.hpp"
#include "search.hpp"

namespace pointcl::python {
namespace {

using std::filesystem::path;
using survey::CoverageOptions;
using survey::InferJobOptions;
using survey::Job;
using Corners = std::pair<Vector3, Vector3>;
using Words = std::vector<std::string>;

void make_job(Job* self, const std::vector<path>& inputs, const std::vector<path>& outputs,
              const std::optional<path>& out_dir, const std::vector<path>& only, bool redo,
              const std::string& unit, const std::string& field, const std::string& input_format,
              const Words& columns, const std::string& output_format, const Words& devices,
              std::size_t memory_limit, std::size_t tile_points, const std::optional<path>& temp_dir,
              const std::string& colour_by, std::optional<std::size_t> max_points,
              const std::vector<std::optional<Corners>>& boxes) {
    new (self) Job{.inputs = inputs,
                   .outputs = outputs,
                   .out_dir = out_dir.value_or(path()),
                   .only = only,
                   .redo = redo,
                   .unit = unit,
                   .field = field,
                   .read = {input_format, columns},
                   .write = {output_format},
                   .page = {max_points.value_or(survey::PageOptions().max_points), colour_by},
                   .devices = devices,
                   .memory_limit = memory_limit,
                   .tile_points = tile_points,
                   .temp_dir = temp_dir.value_or(path())};
    for (const auto& box : boxes) {
        self->boxes.push_back(box ? std::optional(Box{box->first, box->second}) : std::nullopt);
    }
}

void make_infer_options(InferJobOptions* self, const Model& model,
                        const std::optional<std::string>& approximate, const std::string& category,
                        std::optional<std::size_t> points, std::optional<double> block_size,
                        std::optional<double> stride, const std::string& axes,
                        std::optional<std::size_t> votes, std::optional<std::size_t> max_passes,
                        const std::optional<std::string>& labels, const std::vector<int>& keep) {
    new (self) InferJobOptions{network_options(model, approximate),
                               category,
                               points,
                               block_size,
                               stride,
                               axes,
                               votes,
                               max_passes,
                               labels,
                               keep};
}

void make_coverage_options(CoverageOptions* self, double spacing, double min_share, std::size_t max_places,
                           const std::string& quality, double min_density, double void_area, bool allow_voids,
                           const std::optional<path>& boundary, const std::optional<path>& regions, int k) {
    new (self) CoverageOptions{spacing,
                               min_share,
                               max_places,
                               quality,
                               min_density,
                               void_area,
                               allow_voids,
                               boundary.value_or(path()),
                               regions.value_or(path()),
                               k};
}

template <class Work>
auto run_job(const Job& given, const Work& work) {
    return released([&] {
        Job job = given;
        job.progress = until_interrupted();
        job.warn = as_python_warnings();
        return work(job);
    });
}

std::pair<std::optional<Corners>, Crs> measure_input(const Job& job) {
    io::ReadOptions options = job.read;
    options.coordinates_only = true;
    options.progress = job.progress;
    io::Reader reader(job.inputs.at(0), options);
    Extent extent;
    Cloud batch;
    Crs crs;
    while ((batch = reader.read(1 << 20)).size() > 0) {
        extent.add(batch.points());
        crs = batch.crs;
    }
    if (extent.valid_points == 0) return {std::nullopt, crs};
    return {Corners(extent.box.min, extent.box.max), crs};
}

Record judge_tallies(const Job& given, const CoverageOptions& options,
                     const Hinted<"collections.abc.Callable[[int], bytes]">& tally_of) {
    return record_of(run_job(given, [&](const Job& job) {
        return survey::coverage(job, options, [&](std::size_t input) {
            const nb::gil_scoped_acquire acquire;
            const auto bytes = nb::cast<nb::bytes>(tally_of(input));
            return std::string(bytes.c_str(), bytes.size());
        });
    }));
}

std::pair<Float32, Int32> examples_of(const Job& given, const Model& model, const InferJobOptions& options) {
    const survey::Examples found =
        run_job(given, [&](const Job& job) { return survey::examples(job, model, options); });
    return {
        to_numpy(DataType::float32, {found.passes, found.points, found.channels}, found.inputs.data()),
        to_numpy(DataType::int32, {found.labels.size() / found.points, found.points}, found.labels.data())};
}

std::vector<std::tuple<path, nb::str, bool>> shapes_in(const path& folder) {
    std::vector<std::tuple<path, nb::str, bool>> shapes;
    for (const survey::ShapeFile& shape : released([&] { return survey::find_shapes(folder); })) {
        shapes.emplace_back(shape.path, readable(shape.class_name), shape.held_out);
    }
    return shapes;
}

void bind_options(nb::module_& module) {
    const nb::object none = nb::none(), empty = nb::tuple();
    nb::class_<Job>(module, "Job")
        .def("__init__", make_job, "inputs"_a, "outputs"_a = empty, nb::kw_only(), "out_dir"_a = none,
             "only"_a = empty, "redo"_a = false, "unit"_a = "", "field"_a = "", "input_format"_a = "",
             "columns"_a = empty, "output_format"_a = "", "devices"_a = empty, "memory_limit"_a = 0,
             "tile_points"_a = 0, "temp_dir"_a = none, "colour_by"_a = "", "max_points"_a = none,
             "boxes"_a = empty);
    nb::class_<DensityOptions>(module, "DensityOptions")
        .def(
            "__init__",
            [](DensityOptions* self, int k, std::optional<double> radius, const MeasureName& measure,
               const MethodName& method, bool distinct) {
                new (self) DensityOptions(density_options(k, radius, measure, method, distinct));
            },
            nb::kw_only(), "k"_a = DensityOptions().k, "radius"_a = none, "measure"_a.none() = none,
            "method"_a = "auto", "distinct"_a = false);
    nb::class_<InferJobOptions>(module, "InferOptions")
        .def("__init__", make_infer_options, "model"_a, nb::kw_only(), "approximate"_a = none,
             "category"_a = "", "points"_a = none, "block_size"_a = none, "block_stride"_a = none,
             "axes"_a = InferJobOptions().axes, "votes"_a = none, "max_passes"_a = none, "labels"_a = none,
             "keep"_a = empty);
    const CoverageOptions usual;
    nb::class_<CoverageOptions>(module, "CoverageOptions")
        .def("__init__", make_coverage_options, nb::kw_only(), "spacing"_a = 0.0,
             "min_share"_a = usual.min_share, "max_places"_a = usual.max_places, "quality"_a = "",
             "min_density"_a = 0.0, "void_area"_a = 0.0, "allow_voids"_a = false, "boundary"_a = none,
             "regions"_a = none, "k"_a = usual.k);
}

}  // namespace

void bind_survey(nb::module_& module) {
    bind_options(module);
    module.def("density_job", [](const Job& given, const DensityOptions& options) {
        return record_of(run_job(given, [&](const Job& job) { return survey::density(job, options); }));
    });
    module.def("view_job", [](const Job& given) { return record_of(run_job(given, survey::view)); });
    module.def("infer_job", [](const Job& given, const Model& model, const InferJobOptions& options) {
        return record_of(run_job(given, [&](const Job& job) { return survey::infer(job, model, options); }),
                         model);
    });
    module.def("coverage_job", [](const Job& given, const CoverageOptions& options) {
        return record_of(run_job(given, [&](const Job& job) { return survey::coverage(job, options); }));
    });
    module.def("tally_coverage", [](const Job& given, const CoverageOptions& options) {
        const std::string tally =
            run_job(given, [&](const Job& job) { return survey::tally_coverage(job, options); });
        return nb::bytes(tally.data(), tally.size());
    });
    module.def("judge_tallies", judge_tallies);
    module.def("measure_input", [](const Job& given) { return run_job(given, measure_input); });
    module.def("examples", examples_of);
    module.def("find_shapes", shapes_in);
}

}  // namespace pointcl::python
