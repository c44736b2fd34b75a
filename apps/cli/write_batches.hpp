#pragma once

#include <future>

#include "run.hpp"

namespace cli {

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

}  // namespace cli
