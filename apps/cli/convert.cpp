// The two commands that stream points into a file.

#include "commands.hpp"
#include "run.hpp"

namespace cli {
namespace {

template <class NextBatch>
void write_batches(Run& run, const pointcl::io::WriteOptions& options, const NextBatch& next_batch) {
    const Path& path = run.arguments.outputs.front();
    pointcl::io::Writer writer(path, options);
    std::uint64_t points = 0;
    for (bool more = true; more;) {
        const pointcl::Cloud batch = next_batch(points);
        run.timed("write", [&] { writer.write(batch); });
        points += batch.size();
        more = batch.size() > 0;
    }
    run.timed("write", [&] { writer.commit(); });
    run.json["points"] = points;
    run.json["outputs"] = {path.string()};
    run.say("wrote", "{} ({} points)", path.string(), grouped(points));
}

}  // namespace

void convert_command(Run& run) {
    pointcl::io::Reader reader(run.arguments.inputs.front(), run.read_options());
    pointcl::io::WriteOptions options = run.write_options();
    options.progress = {};
    write_batches(run, options, [&](std::uint64_t /*done*/) {
        return run.timed("read", [&] { return reader.read(run.batch_points()); });
    });
}

void simulate_command(Run& run) {
    pointcl::survey::Simulator simulator(run.arguments.simulate);
    pointcl::io::WriteOptions options = run.write_options();
    options.bounds = simulator.bounds();
    options.progress = {};
    write_batches(run, options, [&](std::uint64_t done) {
        const double fraction =
            static_cast<double>(done) / static_cast<double>(std::max<std::uint64_t>(1, simulator.size()));
        if (!run.progress()("simulate", fraction))
            throw pointcl::Error(pointcl::ErrorCode::cancelled, "cancelled");
        return run.timed("simulate", [&] { return simulator.read(run.batch_points()); });
    });
}

}  // namespace cli
