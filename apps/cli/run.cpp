#include "run.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace cli {

Run::Run(const Arguments& given) : arguments(given), console_(given.quiet) {
    std::vector<Path> outputs = arguments.outputs;
    outputs.insert(outputs.end(), {arguments.indices, arguments.distances});
    data_on_stdout_ = std::ranges::count(outputs, "-") > 0;
    if (data_on_stdout_ && arguments.json)
        usage_error("--json and the output - cannot share standard output");
    for (const Path& output : outputs) {
        const auto is_same = [&](const Path& other) {
            return other.lexically_normal() == output.lexically_normal();
        };
        if (!output.empty() && std::ranges::count_if(outputs, is_same) > 1) {
            usage_error(fmt::format("{} is named as an output twice", output.string()));
        }
    }
}

pointcl::Progress Run::progress() {
    return [this](std::string_view stage, double fraction) { return console_.progress(stage, fraction); };
}

pointcl::io::Warn Run::warn() {
    return [this](const std::string& message) {
        const std::scoped_lock lock(warnings_mutex_);
        if (std::ranges::count(warnings_, message) > 0) return;
        warnings_.push_back(message);
        console_.warn(message);
    };
}

pointcl::io::ReadOptions Run::read_options() {
    pointcl::io::ReadOptions options = arguments.read;
    options.warn = warn();
    options.progress = progress();
    return options;
}

pointcl::io::WriteOptions Run::write_options() {
    pointcl::io::WriteOptions options = arguments.write;
    options.warn = warn();
    options.progress = progress();
    return options;
}

std::size_t Run::batch_points() const {
    constexpr std::size_t most = 1'000'000, ample_bytes_per_point = 512;
    if (arguments.memory_limit == 0) return most;
    return std::clamp<std::size_t>(arguments.memory_limit / ample_bytes_per_point, 1000, most);
}

void Run::open_device() {
    context_ = std::async(std::launch::async, [this] {
        return pointcl::Context(pointcl::find_device(arguments.device),
                                {.memory_budget = arguments.memory_limit, .progress = progress()});
    });
}

const pointcl::Context& Run::context() {
    return context_.get();
}

void Run::report_device_and_time() {
    if (context_.valid()) {
        json["device"] = context().device().name();
        say("device", "{}", context().device().name());
        for (const auto& [stage, seconds] : context().timings()) seconds_[stage] += seconds;
    }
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
    report_device_and_time();
    json["warnings"] = warnings_;
    console_.clear_progress();
    if (arguments.json) {
        fmt::print("{}\n", json.dump(2, ' ', false, Json::error_handler_t::replace));
    } else if (!arguments.quiet) {
        fmt::print(data_on_stdout_ ? stderr : stdout, "{}", printable(summary_));
    }
    if (std::fflush(stdout) != 0) failure_ = "cannot write to standard output";
    if (!failure_.empty()) fmt::print(stderr, "pointcl: {}\n", printable(failure_));
    return failure_.empty() ? 0 : 1;
}

void usage_error(const std::string& message) {
    throw pointcl::Error(pointcl::ErrorCode::invalid_argument, message);
}

std::string grouped(std::uint64_t number) {
    return fmt::format("{}", fmt::group_digits(number));
}

}  // namespace cli
