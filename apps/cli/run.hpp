#pragma once

#include <chrono>
#include <map>
#include <string>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "arguments.hpp"
#include "console.hpp"

namespace cli {

using Json = nlohmann::ordered_json;

/// One run of a command: its messages, its timings, and the report that it prints at the end.
class Run {
public:
    explicit Run(const Arguments& given);

    const Arguments& arguments;
    Json json = Json::object();
    int status = 0;  ///< The exit status, if nothing fails.

    /// Adds a line to the summary that people get in place of the JSON.
    template <class... Values>
    void say(std::string_view label, fmt::format_string<Values...> format, Values&&... values) {
        summary_ += fmt::format("{:<12}{}\n", label, fmt::format(format, std::forward<Values>(values)...));
    }

    /// The summary then goes to standard error.
    void keep_stdout_for_data() { data_on_stdout_ = true; }

    /// Prints a line of progress at once.
    void note(std::string_view line) { console_.note(line); }

    /// The report is still printed, but the exit status is 1.
    void fail(std::string message) { failures_.push_back(std::move(message)); }

    [[nodiscard]] pointcl::Progress progress();
    [[nodiscard]] pointcl::io::Warn warn();
    /// The arguments' job, with this run's callbacks.
    [[nodiscard]] pointcl::survey::Job job();

    /// How many points a command that streams reads next, after an earlier batch.
    [[nodiscard]] std::size_t batch_points(const pointcl::Cloud& earlier) const;

    void report_device(const std::string& name, const std::vector<pointcl::StageTime>& timings);

    /// Books the time of `work` under `stage`. Threads may time different stages at once.
    template <class Work>
    auto timed(const char* stage, const Work& work) {
        std::unique_lock lock(mutex_);
        const Stopwatch stopwatch{seconds_[stage]};
        lock.unlock();
        return work();
    }

    /// Prints the report, and returns the exit status.
    int finish();

private:
    using Clock = std::chrono::steady_clock;

    struct Stopwatch {
        double& total;
        Clock::time_point start = Clock::now();
        ~Stopwatch() { total += std::chrono::duration<double>(Clock::now() - start).count(); }
    };

    void report_time();

    Console console_;
    Clock::time_point start_ = Clock::now();
    std::map<std::string, double> seconds_;
    std::mutex mutex_;
    std::vector<std::string> warnings_;
    std::string summary_;
    std::vector<std::string> failures_;
    bool data_on_stdout_ = false;
};

[[noreturn]] void usage_error(const std::string& message);

/// 1234567 as "1,234,567".
std::string grouped(std::uint64_t number);

}  // namespace cli
