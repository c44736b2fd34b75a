#include <csignal>
#include <thread>

#include "commands.hpp"
#include "detector_model.hpp"
#include "run.hpp"

namespace cli {

void serve_command(Run& run) {
    const Arguments& arguments = run.arguments;
    std::signal(SIGPIPE, SIG_IGN);  // a script may read the address and nothing more
    pointcl::offload::ServerOptions options = arguments.offload.server;
    options.log = [&](const std::string& line) {
        if (!arguments.quiet) say_now(stderr, line);
    };
    const pointcl::Model model = detector_model(arguments);
    const pointcl::Context context = detector_context(arguments);
    const pointcl::offload::Server server(context, model, options);
    say_now(arguments.json ? stderr : stdout, server.address());
    while (stop_signal() == 0) std::this_thread::sleep_for(std::chrono::milliseconds(50));

    const pointcl::offload::ServerStatistics statistics = server.statistics();
    run.json["address"] = server.address();
    run.json["answered"] = statistics.answered;
    run.json["dropped"] = statistics.dropped;
    run.json["refused"] = statistics.refused;
    run.say("frames", "{} answered, {} dropped", grouped(statistics.answered), grouped(statistics.dropped));
    run.say("refused", "{} messages", grouped(statistics.refused));
    run.report_device(context.device().name(), context.timings());
}

void keys_command(Run& run) {
    const std::string name = run.arguments.job.outputs.front();
    pointcl::offload::make_keys(name);
    run.json["outputs"] = {name + ".key", name + ".pub"};
    run.say("wrote", "{0}.key (keep it secret) and {0}.pub", name);
}

}  // namespace cli
