#include "survey/job/stamp.hpp"

#include <algorithm>
#include <fstream>

#include <fmt/ranges.h>
#include <xxhash.h>

#include "survey/job/outputs.hpp"

namespace pointcl::survey {
namespace {

constexpr std::string_view first_line = "pointcl-done 1";

struct Stamp {
    Box points;
    Box reach;
    std::string digest;
};

Path stamp_path(const Input& input) {
    return input.output.parent_path() / ".pointcl" / input.output.filename().concat(".done");
}

std::string line_of(Box box) {
    for (Vector3* corner : {&box.min, &box.max}) {
        for (double& coordinate : *corner)
            coordinate = std::clamp(coordinate, -1e300, 1e300);  // >> reads no "inf"
    }
    return fmt::format("{} {}", fmt::join(box.min, " "), fmt::join(box.max, " "));
}

std::optional<Stamp> read_stamp(const Input& input) {
    if (input.output.empty()) return {};
    std::ifstream file(stamp_path(input));
    file.imbue(std::locale::classic());
    if (std::string line; !std::getline(file, line) || line != first_line) return {};
    Stamp stamp;
    for (Vector3* corner : {&stamp.points.min, &stamp.points.max, &stamp.reach.min, &stamp.reach.max}) {
        for (double& coordinate : *corner) file >> coordinate;
    }
    return file >> stamp.digest ? std::optional(stamp) : std::nullopt;
}

/// Without the folder, so that jobs on several machines agree.
std::string identity(const Path& path) {
    std::error_code error;
    const auto changed = std::chrono::file_clock::to_sys(last_write_time(path, error)).time_since_epoch();
    return fmt::format("{} {} {}", path.filename().string(), file_size(path, error), changed.count());
}

std::string digest(const Run& run, const Input& input, const Box& reach, const InputsIn& inputs_in) {
    std::vector<std::string> neighbours;
    for (const Input* other : inputs_in(reach)) {
        if (other->is_searched) neighbours.push_back(identity(other->path));
    }
    std::ranges::sort(neighbours);
    const Job& job = run.job;
    const std::string text =
        fmt::format("{}", std::tie(run.operation.signature, job.unit, job.field, job.read.format,
                                   job.read.columns, job.write.ascii, neighbours)) +
        identity(input.path) + identity(input.output);
    return fmt::format("{:016x}", XXH3_64bits(text.data(), text.size()));
}

void save_stamp(Run& run, const Input& input, const Box& points, const Box& reach,
                const InputsIn& inputs_in) {
    const std::string text = fmt::format("{}\n{}\n{}\n{}\n", first_line, line_of(points), line_of(reach),
                                         digest(run, input, reach, inputs_in));
    std::error_code ignored;
    create_directories(stamp_path(input).parent_path(), ignored);
    try {
        write_text(stamp_path(input), text);
    } catch (const Error& error) {
        run.monitor.warn()(fmt::format("{}; the next run will compute this tile again", error.what()));
    }
}

}  // namespace

bool may_skip(const Run& run) {
    return !run.job.out_dir.empty() && !run.job.redo && run.job.outputs.empty() &&
           !run.operation.needs_moments &&
           std::ranges::none_of(run.inputs, [](const Input& input) { return input.kept.has_value(); });
}

std::optional<Box> stamped_box(const Input& input) {
    const std::optional<Stamp> stamp = read_stamp(input);
    return stamp ? std::optional(stamp->points) : std::nullopt;
}

void write_stamp(Run& run, const Input& input, const Box& reach, const InputsIn& inputs_in) {
    if (!input.output.empty()) save_stamp(run, input, input.extent.box, reach, inputs_in);
}

void renew_stamps(Run& run, const InputsIn& inputs_in) {
    if (!run.replaces_inputs()) return;
    for (const Input* input : run.targets()) {
        const bool is_current = std::ranges::count(run.report.outputs, input->output) > 0 ||
                                std::ranges::count(run.report.skipped, input->output) > 0;
        if (const std::optional<Stamp> stamp = read_stamp(*input); stamp && is_current)
            save_stamp(run, *input, stamp->points, stamp->reach, inputs_in);
    }
}

bool is_finished(const Run& run, const Input& input, const InputsIn& inputs_in) {
    const std::optional<Stamp> stamp = read_stamp(input);
    return stamp && stamp->digest == digest(run, input, stamp->reach, inputs_in);
}

}  // namespace pointcl::survey
