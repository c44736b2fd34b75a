#include "device_tuning.hpp"

#include <algorithm>
#include <cmath>

#include "tuning_workloads.hpp"

namespace cli {
namespace {

constexpr int rounds = 7;
/// A setting must save this share of the time, or noise would pick the winners.
constexpr double least_gain = 0.05;
/// One that is this many times as slow as the settings so far is not timed again.
constexpr double hopeless = 3;

struct Choice {
    Workload workload;
    std::vector<std::string> candidates;
};

struct Trial {
    std::string setting;  ///< Empty for the settings so far.
    Runs runs;
    double seconds = INFINITY;
    std::string fault;
};

template <class Step>
void attempt(Trial& trial, const Step& step) {
    try {
        if (trial.fault.empty()) step();
    } catch (const pointcl::Error& error) {
        if (error.code() == pointcl::ErrorCode::cancelled) throw;
        trial.fault = error.what();
    }
}

/// They take turns, so that a noisy machine slows them alike.
void race(std::vector<Trial>& trials) {
    for (int round = 0; round < rounds; ++round) {
        for (Trial& trial : trials) {
            if (round > 0 && trial.seconds > hopeless * trials.front().seconds) continue;
            attempt(trial, [&] { trial.seconds = std::min(trial.seconds, seconds_of(trial.runs.work)); });
        }
    }
}

void report(Run& run, const Workload& workload, const Trial& trial, bool has_won) {
    const bool is_right = trial.fault.empty();
    run.json["trials"].push_back({{"workload", workload.name},
                                  {"setting", trial.setting},
                                  {"seconds", is_right ? Json(trial.seconds) : Json()},
                                  {"fault", trial.fault},
                                  {"won", has_won}});
    run.say(trial.setting.empty() ? workload.name : "", "{:<18}{}{}",
            trial.setting.empty() ? "as it is" : trial.setting,
            is_right ? fmt::format("{:9.2f} ms", 1e3 * trial.seconds) : "FAILED: " + trial.fault,
            has_won ? "  *" : "");
}

}  // namespace

std::string find_best_tuning(Run& run, const pointcl::Device& device) {
    std::string best = "layout=default";
    const auto context_with = [&](const std::string& setting) {
        return pointcl::Context(device, {.memory_budget = run.arguments.job.memory_limit,
                                         .progress = run.progress(),
                                         .tuning = best + "," + setting});
    };
    const auto [density, index, product] = workloads_for(context_with(""));
    const std::vector<Choice> choices{
        {density, {"layout=cpu", "layout=gpu"}},
        {density,
         {"search_group=1", "search_group=32", "search_group=64", "search_group=128", "search_group=256"}},
        {density, {"extra_leaves=1", "extra_leaves=2", "extra_leaves=4"}},
        {index, {"group=64", "group=128", "group=512"}},
        {index, {"sort_bits=4", "sort_bits=6", "sort_bits=8", "sort_bits=11"}},
        {product, {"gemm=tiled", "gemm=clblast"}}};

    for (const Choice& choice : choices) {
        std::vector<Trial> trials(1);
        for (const std::string& setting : choice.candidates) trials.push_back({setting});
        for (Trial& trial : trials) {
            attempt(trial, [&] {
                trial.runs = choice.workload.on(context_with(trial.setting));
                trial.fault = trial.runs.fault();
            });
        }
        race(trials);
        const auto winner = std::ranges::min_element(trials, {}, [](const Trial& trial) {
            return trial.fault.empty() ? trial.seconds * (trial.setting.empty() ? 1 - least_gain : 1)
                                       : HUGE_VAL;
        });
        for (const Trial& trial : trials)
            report(run, choice.workload, trial, &trial == &*winner && trial.fault.empty());
        if (!winner->setting.empty()) best += "," + winner->setting;
    }
    return best;
}

}  // namespace cli
