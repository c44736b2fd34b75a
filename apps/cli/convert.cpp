// The two commands that stream points into a file.

#include <future>

#include <pointcl/mesh_file.hpp>

#include "commands.hpp"
#include "run.hpp"

namespace cli {
namespace {

/// `read(points)` gives that many further points. It runs while the last batch is written.
template <class Read>
void write_batches(Run& run, const pointcl::io::WriteOptions& options, const Read& read) {
    const Path& path = run.arguments.job.outputs.front();
    pointcl::io::Writer writer(path, options);
    // The first batch decides how fields are stored, so it must be a full one.
    pointcl::Cloud batch = read(run.batch_points({}));
    const std::size_t batch_points = run.batch_points(batch);
    batch.append(read(batch_points));
    std::uint64_t points = 0;
    do {
        auto next = std::async(std::launch::async, read, batch_points);
        run.timed("write", [&] { writer.write(batch); });
        points += batch.size();
        batch = next.get();
    } while (batch.size() > 0);
    run.timed("write", [&] { writer.commit(); });
    run.json["points"] = points;
    run.json["outputs"] = {path.string()};
    run.say("wrote", "{} ({} points)", path.string(), grouped(points));
}

}  // namespace

void convert_command(Run& run) {
    const pointcl::survey::Job job = run.job();
    std::error_code ignored;
    if (equivalent(job.inputs.front(), job.outputs.front(), ignored))
        pointcl::io::check_replaceable(job.inputs.front(), job.read.format);
    pointcl::io::Reader reader(job.inputs.front(), job.read);
    write_batches(run, job.write,
                  [&](std::size_t points) { return run.timed("read", [&] { return reader.read(points); }); });
}

void simulate_command(Run& run) {
    pointcl::survey::Simulator simulator(run.arguments.simulate);
    pointcl::io::WriteOptions options = run.job().write;
    options.bounds = simulator.bounds();
    double done = 0;
    write_batches(run, options, [&](std::size_t points) {
        if (!run.progress()("simulate",
                            done / static_cast<double>(std::max<std::uint64_t>(1, simulator.size()))))
            throw pointcl::Error(pointcl::ErrorCode::cancelled, "cancelled");
        done += static_cast<double>(points);
        return run.timed("simulate", [&] { return simulator.read(points); });
    });
}

}  // namespace cli
