#include "stream_outputs.hpp"

#include <algorithm>
#include <cmath>
#include <csignal>
#include <set>

#include <CLI/CLI.hpp>

namespace cli {
namespace {

constexpr int lines_version = 1;

double rounded(double value) {
    return std::round(value * 1e4) / 1e4;
}

Json to_json(const pointcl::Vector3& vector) {
    return {rounded(vector[0]), rounded(vector[1]), rounded(vector[2])};
}

Json to_json(const StreamedFrame& frame) {
    const pointcl::offload::FrameResult& result = frame.result;
    Json line{{"pointcl_version", lines_version},
              {"frame", result.frame},
              {"file", frame.file.filename().string()},
              {"time", rounded(frame.seconds)},
              {"stale", result.stale},
              {"source_frame", result.source_frame ? Json(*result.source_frame) : Json()},
              {"bytes", result.bytes},
              {"latency_ms", result.answer ? Json(rounded(1e3 * result.answer->latency)) : Json()},
              {"tracking_ms", rounded(1e3 * result.tracking_seconds)}};
    if (frame.truth) line["mean_iou"] = frame.mean_iou ? Json(rounded(*frame.mean_iou)) : Json();
    line["boxes"] = Json::array();
    for (const pointcl::Detection& box : result.boxes) {
        line["boxes"].push_back({{"class", box.name},
                                 {"score", rounded(box.score)},
                                 {"centre", to_json(box.centre)},
                                 {"size", to_json(box.size)},
                                 {"yaw", rounded(box.yaw)}});
    }
    return line;
}

pointcl::survey::ReplayFrame to_replay(const StreamedFrame& frame, std::optional<double> latency) {
    pointcl::survey::ReplayFrame shown{.file = frame.file == "-" ? "" : frame.file.filename().string(),
                                       .seconds = frame.seconds,
                                       .boxes = frame.result.boxes,
                                       .source_frame = frame.result.source_frame,
                                       .stale = frame.result.stale,
                                       .bytes = frame.result.bytes,
                                       .latency = latency,
                                       .mean_iou = frame.mean_iou};
    if (frame.truth) shown.truth = *frame.truth;
    return shown;
}

void require_own_places(const std::vector<Path>& outputs, const std::vector<Path>& inputs) {
    std::set<Path> places;
    std::error_code missing;
    for (const Path& path : outputs) {
        if (path == "-") continue;
        if (!places.insert(weakly_canonical(absolute(path))).second)
            usage_error(fmt::format("two results would go to {}", path.string()));
        if (std::ranges::any_of(inputs, [&](const Path& input) { return equivalent(input, path, missing); }))
            usage_error(fmt::format("{} is one of the frames, and would be lost", path.string()));
    }
}

}  // namespace

StreamOutputs::StreamOutputs(Run& run, const std::vector<Path>& inputs) : run_(run) {
    const std::vector<Path>& outputs = run.arguments.job.outputs;
    prints_lines_ = (outputs.empty() && !run.arguments.json) || std::ranges::count(outputs, "-") > 0;
    require_own_places(outputs, inputs);
    if (prints_lines_) run.keep_stdout_for_data();
    for (const Path& path : outputs) {
        const std::string extension = CLI::detail::to_lower(path.extension().string());
        if (extension == ".jsonl" || extension == ".ndjson") {
            line_files_.emplace_back(path);
        } else if (extension == ".html" || extension == ".htm") {
            replays_.emplace_back(path, pointcl::survey::ReplayOptions{run.arguments.job.page.max_points});
        } else if (path != "-") {
            usage_error(fmt::format("{}: stream writes .jsonl and .html", path.string()));
        }
    }
    if (line_files_.empty() && replays_.empty()) return;
    // A recording cannot be made again, so it outlives its reader and its terminal.
    std::signal(SIGPIPE, SIG_IGN);
    stop_on_hangup();
}

bool StreamOutputs::add(const StreamedFrame& frame) {
    const std::string line = to_json(frame).dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
    for (pointcl::io::OutputFile& file : line_files_) file.append(std::as_bytes(std::span(line)));
    if (frame.result.answer) latency_ = frame.result.answer->latency;
    for (pointcl::survey::Replay& replay : replays_) replay.add(frame.points, to_replay(frame, latency_));
    if (!prints_lines_ || (std::fputs(line.c_str(), stdout) >= 0 && std::fflush(stdout) == 0)) return true;
    run_.fail("cannot write to standard output");
    return false;
}

void StreamOutputs::commit() {
    for (pointcl::io::OutputFile& file : line_files_) file.commit();
    for (pointcl::survey::Replay& replay : replays_) replay.commit();
    run_.json["outputs"] = Json::array();
    for (const Path& path : run_.arguments.job.outputs) {
        run_.json["outputs"].push_back(path.string());
        if (path != "-") run_.say("wrote", "{}", path.string());
    }
}

}  // namespace cli
