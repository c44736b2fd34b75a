#include <csignal>

#include <pointcl/watch.hpp>

#include "commands.hpp"
#include "run.hpp"

namespace cli {
namespace {

namespace survey = pointcl::survey;
using survey::ScanStatus;
using survey::WatchedScan;

std::string describe(const WatchedScan& scan) {
    if (scan.status == ScanStatus::removed) return "removed";
    if (scan.status == ScanStatus::copying) return "waiting: " + scan.message;
    if (scan.status == ScanStatus::error) return "error: " + scan.message;
    std::string text = fmt::format("merged {} points in {:.2f} s", grouped(scan.points), scan.seconds);
    if (const auto& fit = scan.refinement) {
        text += fmt::format("; moved {:.3g} and {:.3g} degrees, residual {:.3g}, overlap {:.0f} %",
                            fit->shift, fit->rotation_degrees, fit->residual, 100 * fit->overlap);
    }
    return text;
}

Json to_json(const WatchedScan& scan) {
    Json json{{"name", scan.name},
              {"status", scan.status == ScanStatus::merged  ? "merged"
                         : scan.status == ScanStatus::error ? "error"
                                                            : "copying"},
              {"base", scan.base},
              {"points", scan.points},
              {"message", scan.message},
              {"seconds", scan.seconds},
              {"recomputed", scan.recomputed},
              {"refinement", nullptr}};
    if (const auto& fit = scan.refinement) {
        json["refinement"] = {{"residual", fit->residual},
                              {"shift", fit->shift},
                              {"rotation_degrees", fit->rotation_degrees},
                              {"overlap", fit->overlap}};
    }
    return json;
}

}  // namespace

void watch_command(Run& run) {
    const Arguments& arguments = run.arguments;
    std::signal(SIGPIPE, SIG_IGN);  // a script may read the address and nothing more
    survey::Job job = run.job();
    job.progress = [](std::string_view, double) { return stop_signal() == 0; };
    const auto log = [&](const std::string& line) {
        if (!arguments.quiet) say_now(stderr, line);
    };
    std::vector<WatchedScan> scans;
    survey::WatchOptions options = arguments.watch;
    options.on_listening = [&](const std::string& url) { say_now(arguments.json ? stderr : stdout, url); };
    options.on_scan = [&](const WatchedScan& scan) {
        if (scan.status == ScanStatus::working) return;
        std::erase_if(scans,
                      [&](const WatchedScan& old) { return old.name == scan.name && old.base == scan.base; });
        if (scan.status != ScanStatus::removed) scans.push_back(scan);
        log(fmt::format("{}: {}", scan.name, describe(scan)));
        if (scan.status == ScanStatus::merged && !scan.message.empty())
            job.warn(scan.name + ": " + scan.message);
    };
    options.on_verdict = [&](const survey::Coverage& coverage) {
        run.json["passed"] = coverage.passed;
        log(coverage.verdict);
    };

    const survey::Report report = survey::watch(job, options);
    run.json["points"] = report.points;
    run.json["valid_points"] = report.valid_points;
    run.json["unit"] = report.metres ? "m" : "data";
    run.json["scans"] = Json::array();
    for (const WatchedScan& scan : scans) run.json["scans"].push_back(to_json(scan));
    run.json["outputs"] = report.outputs;
    run.json["failures"] = report.failures;
    run.say("scans", "{}", std::ranges::count(scans, ScanStatus::merged, &WatchedScan::status));
    run.say("points", "{} ({} invalid)", grouped(report.points),
            grouped(report.points - report.valid_points));
    for (const Path& path : report.outputs) run.say("wrote", "{}", path.string());
    run.report_device(report.devices.front(), report.timings);
    if (!options.once) return;
    for (const std::string& failure : report.failures) run.fail(failure);
}

}  // namespace cli
