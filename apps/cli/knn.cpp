#include "commands.hpp"
#include "scan.hpp"

namespace cli {
namespace {

std::optional<pointcl::io::OutputFile> open_npy(const Path& path) {
    if (path.empty()) return {};
    if (path != "-" && format_of(path) != "npy")
        usage_error(fmt::format("{}: neighbours are written as .npy", path.string()));
    return pointcl::io::OutputFile(path);
}

template <class T>
void save(Run& run, std::optional<pointcl::io::OutputFile>& file, const Path& path,
          const pointcl::Array& array) {
    if (!file) return;
    const std::vector<T> values = array.download<T>();
    run.timed("write", [&] { write_npy(std::move(*file), values, array.shape()); });
    run.json["outputs"].push_back(path.string());
    run.say("wrote", "{}", path.string());
}

}  // namespace

void knn_command(Run& run) {
    const Arguments& arguments = run.arguments;
    auto indices = open_npy(arguments.indices), distances = open_npy(arguments.distances);
    run.open_device();
    const Scan scan = read_scan(run, arguments.inputs.front(), false);
    std::optional<Scan> queries;
    if (!arguments.queries.empty()) {
        queries = read_scan(run, arguments.queries, false);
        // Bare queries, such as a text file's, are in the scan's coordinates.
        if (!queries->units.metres) queries->units = scan.units;
        require_same_units(scan, *queries);
    }

    const pointcl::Index index(run.context(), scan.lengths());
    const pointcl::Neighbors found =
        queries ? knn(index, queries->lengths(), arguments.knn) : knn(index, arguments.knn);

    report_points(run, index, scan.units);
    run.json["queries"] = found.indices().shape()[0];
    run.json["k"] = arguments.knn.k;
    run.json["outputs"] = Json::array();
    run.say("neighbours", "{} for each of {} queries", arguments.knn.k, grouped(found.indices().shape()[0]));
    save<std::int32_t>(run, indices, arguments.indices, found.indices());
    save<float>(run, distances, arguments.distances, found.distances());
}

}  // namespace cli
