#include "commands.hpp"
#include "device_checks.hpp"
#include "device_tuning.hpp"
#include "run.hpp"

namespace cli {
namespace {

/// False if any check fails.
bool check_device(Run& run, const pointcl::Device& device, const std::string& tuning = {}) {
    const pointcl::Context context(
        device,
        {.memory_budget = run.arguments.job.memory_limit, .progress = run.progress(), .tuning = tuning});
    const std::vector<DeviceCheck> checks = device_checks();
    std::size_t failed = 0;
    for (const DeviceCheck& check : checks) {
        std::string fault;
        try {
            fault = check.fault(context);
        } catch (const pointcl::Error& error) {
            if (error.code() == pointcl::ErrorCode::cancelled) throw;
            fault = error.what();
        }
        failed += !fault.empty();
        run.json["checks"].push_back({{"name", check.name}, {"passed", fault.empty()}, {"fault", fault}});
        run.say(fault.empty() ? "ok" : "FAILED", "{}{}{}", check.name, fault.empty() ? "" : ": ", fault);
    }
    run.json["passed"] = failed == 0;
    run.report_device(device.name(), context.timings());
    if (failed > 0)
        run.fail(fmt::format("{} of {} checks failed on {}", failed, checks.size(), context.device().name()));
    return failed == 0;
}

void tune_device(Run& run, const pointcl::Device& device) {
    const std::string tuning = find_best_tuning(run, device);
    run.json["tuning"] = tuning;
    // The trials ran only a few kernels, and a setting changes most.
    if (!check_device(run, device, tuning)) return run.fail("the tuning is not stored: " + tuning);
    const Path file = pointcl::store_tuning(device, {.tuning = tuning});
    run.json["outputs"] = {file.string()};
    run.say("tuning", "{}", tuning);
    run.say("wrote", "{}", file.string());
}

}  // namespace

void devices_command(Run& run) {
    const std::vector<std::string>& selectors = run.arguments.job.devices;
    if (selectors.size() > 1) usage_error("devices takes one --device at a time");
    const pointcl::Device chosen = pointcl::find_device(selectors.empty() ? "" : selectors.front());
    std::size_t index = 0;
    for (const pointcl::Device& device : pointcl::devices()) {
        run.json["devices"].push_back({{"index", index},
                                       {"name", device.name()},
                                       {"kind", name_of(device.kind())},
                                       {"vendor", device.vendor()},
                                       {"platform", device.platform()},
                                       {"driver_version", device.driver_version()},
                                       {"compute_units", device.compute_units()},
                                       {"memory", device.memory()}});
        run.say(fmt::format("{} {}", index++, name_of(device.kind())), "{} ({}, {} compute units, {} MiB)",
                device.name(), device.platform(), device.compute_units(), device.memory() >> 20);
    }
    if (run.arguments.tune) return tune_device(run, chosen);
    if (run.arguments.check) return void(check_device(run, chosen));
    run.json["device"] = chosen.name();
    run.say("chosen", "{}", chosen.name());
}

}  // namespace cli
