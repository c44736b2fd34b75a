// The user's scans from file to file, against PDAL's filters.nndistance.

#include <fmt/core.h>

#include <pointcl/io.hpp>

#include "bench.hpp"
#include "process.hpp"
#include "reference/judge.hpp"

namespace bench {
namespace {

void require_same_spacings(const Bench& bench, const std::string& our_file, const std::string& their_file) {
    const pointcl::Cloud ours = pointcl::io::read(our_file), theirs = pointcl::io::read(their_file);
    const pointcl::Field* spacings = theirs.find("NNDistance");
    if (!spacings || theirs.size() != ours.size()) return require_no_fault("PDAL's file lacks its results");
    const std::span<const float> densities = ours.find("density")->as<float>();
    const reference::Cloud points = reference::to_cloud(ours.xyz);
    const pointcl::Vector3 origin = pointcl::Points(bench.context, ours.points()).origin();
    for (std::size_t row = 0; row < points.size(); ++row) {
        const double our = 0.1 / densities[row], their = spacings->value(row);
        if (!(std::abs(our - their) <= 2 * reference::rounding(points[row], origin, their)))
            require_no_fault(fmt::format("point {} has the spacing {}, and {} in PDAL", row, our, their));
    }
}

void race_pdal(const Bench& bench, const std::filesystem::path& file, const std::string& extension) {
    const Scratch scratch;
    const std::string input = scratch / ("in" + extension), ours = scratch / ("ours" + extension),
                      theirs = scratch / ("theirs" + extension);
    run_process({pointcl_program(), "convert", "--quiet", file, input});
    const Work our_run = [&] {
        // PDAL measures in the file's own unit.
        run_process({pointcl_program(), "density", input, "-o", ours, "--unit", "m", "--quiet", "--device",
                     bench.context.device().name()});
    };
    const Work their_run = [&] {
        run_process({bench.pdal, "translate", input, theirs, "nndistance", "--filters.nndistance.mode=avg",
                     "--filters.nndistance.k=10", "--writers.las.forward=all",
                     "--writers.las.minor_version=4", "--writers.las.extra_dims=all"});
    };
    our_run();  // compiles
    const std::vector<double> times = bench.race({our_run, their_run});
    require_same_spacings(bench, ours, theirs);
    bench.report(
        {fmt::format("{} as {}, file to file", file.stem().string(), extension), times[0], "PDAL", times[1]});
}

}  // namespace

void pdal_suite(const Bench& bench) {
    if (bench.files.empty()) return;
    if (!succeeds({"sh", "-c", "command -v \"$0\" >/dev/null", bench.pdal})) {
        fmt::print(stderr, "The suite pdal is skipped: there is no {}. --pdal names it.\n", bench.pdal);
        return;
    }
    for (const auto& file : bench.files) {
        for (const char* extension : {".las", ".laz"}) race_pdal(bench, file, extension);
    }
}

}  // namespace bench
