#include "commands.hpp"
#include "write_batches.hpp"

namespace cli {
namespace {

/// With "drive/frame.laz", frame 7 is "drive/frame_000007.laz".
Path frame_path(const Path& pattern, std::size_t index) {
    return pattern.parent_path() /
           fmt::format("{}_{:06}{}", pattern.stem().string(), index, pattern.extension().string());
}

void write_drive(Run& run, std::size_t frames) {
    const Path& pattern = run.arguments.job.outputs.front();
    if (run.arguments.simulate.scene != pointcl::survey::SimulatedScene::street)
        usage_error("--frames makes a drive, which needs --scene street");
    if (pattern == "-" || !pattern.has_filename())
        usage_error("--frames writes a file for each frame, so -o needs a name such as drive/frame.laz");
    const pointcl::survey::Drive drive(run.arguments.drive);
    pointcl::io::WriteOptions options = run.job().write;
    std::error_code ignored;  // the writer says why it cannot write there
    create_directories(pattern.parent_path(), ignored);
    std::uint64_t points = 0;
    for (std::size_t index = 0; index < frames; ++index) {
        if (!run.progress()("simulate", static_cast<double>(index) / static_cast<double>(frames)))
            throw pointcl::Error(pointcl::ErrorCode::cancelled, "cancelled");
        const pointcl::Cloud frame = run.timed("simulate", [&] { return drive.frame(index); });
        const Path path = frame_path(pattern, index);
        run.timed("write", [&] { pointcl::io::write(path, frame, options); });
        options.warn = [](const auto&) {};  // every frame would give the same warnings
        points += frame.size();
        run.json["outputs"].push_back(path.string());
    }
    run.json["frames"] = frames;
    run.json["points"] = points;
    run.say("wrote", "{} to {} ({} points)", frame_path(pattern, 0).string(),
            frame_path(pattern, frames - 1).filename().string(), grouped(points));
}

}  // namespace

void simulate_command(Run& run) {
    if (const auto frames = run.arguments.drive_frames) {
        write_drive(run, *frames);
        return;
    }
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
