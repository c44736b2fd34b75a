#include "run.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace cli {

Run::Run(const Arguments& given) : arguments(given), console_(given.quiet) {
    data_on_stdout_ = std::ranges::count(arguments.job.outputs, "-") > 0 ||
                      arguments.knn_files.indices == "-" || arguments.knn_files.distances == "-" ||
                      arguments.sample.indices == "-";
    if (data_on_stdout_ && arguments.json)
        usage_error("--json and the output - cannot share standard output");
}

pointcl::Progress Run::progress() {
    return [this](std::string_view stage, double fraction) { return console_.progress(stage, fraction); };
}

pointcl::io::Warn Run::warn() {
    return [this](const std::string& message) {
        const std::scoped_lock lock(mutex_);
        if (std::ranges::count(warnings_, message) > 0) return;
        warnings_.push_back(message);
        console_.warn(message);
    };
}

pointcl::survey::Job Run::job() {
    pointcl::survey::Job job = arguments.job;
    job.warn = job.read.warn = job.write.warn = warn();
    job.progress = job.read.progress = progress();
    if (job.memory_limit > 0) job.read.memory_limit = job.write.memory_limit = job.memory_limit / 4;
    return job;
}

std::size_t Run::batch_points(const pointcl::Cloud& earlier) const {
    if (earlier.size() == 0) return 1;  // shows how wide a point is
    std::size_t bytes = sizeof(pointcl::Vector3);
    for (const pointcl::Field& field : earlier.fields) bytes += field.bytes.size() / earlier.size();
    const std::size_t room = arguments.job.memory_limit ? arguments.job.memory_limit / 8 : 256 << 20;
    return std::clamp<std::size_t>(room / bytes, 1, 1'000'000);
}

void Run::report_device(const std::string& name, const std::vector<pointcl::StageTime>& timings) {
    json["device"] = name.empty() ? Json() : Json(name);
    if (!name.empty()) say("device", "{}", name);
    for (const auto& [stage, seconds] : timings) seconds_[stage] += seconds;
}

void Run::report_time() {
    if (seconds_.empty()) return;
    std::vector<std::pair<std::string, double>> stages(seconds_.begin(), seconds_.end());
    std::ranges::sort(stages, std::greater(), [](const auto& stage) { return stage.second; });
    std::vector<std::string> longest;
    for (const auto& [stage, seconds] : stages) {
        json["seconds"][stage] = seconds;
        if (longest.size() < 4) longest.push_back(fmt::format("{} {:.2f}", stage, seconds));
    }
    const double total = std::chrono::duration<double>(Clock::now() - start_).count();
    json["seconds"]["total"] = total;
    say("time", "{:.2f} s ({})", total, fmt::join(longest, ", "));
}

int Run::finish() {
    report_time();
    json["warnings"] = warnings_;
    console_.clear_progress();
    if (arguments.json) {
        fmt::print("{}\n", json.dump(2, ' ', false, Json::error_handler_t::replace));
    } else if (!arguments.quiet) {
        fmt::print(data_on_stdout_ ? stderr : stdout, "{}", printable(summary_));
    }
    if (std::fflush(stdout) != 0) fail("cannot write to standard output");
    for (const std::string& failure : failures_) fmt::print(stderr, "pointcl: {}\n", printable(failure));
    return failures_.empty() ? status : 1;
}

void usage_error(const std::string& message) {
    throw pointcl::Error(pointcl::ErrorCode::invalid_argument, message);
}

std::string grouped(std::uint64_t number) {
    return fmt::format("{}", fmt::group_digits(number));
}

}  // namespace cli
