// Each network's exact forward pass, against the same weights in PyTorch on the CPU.

#include <fmt/core.h>

#include "forward_pass.hpp"
#include "process.hpp"
#include "reference/checkpoints.hpp"

namespace bench {
namespace {

void race(const Bench& bench, const std::string& network, std::size_t clouds, bool with_peer) {
    const Scratch scratch;
    const pointcl::Model model = seeded_model(network, scratch / "model.safetensors");
    const std::size_t points = model.info().preprocessing.points;
    const Clouds input = input_for(bench, model, clouds, points);
    ForwardPass ours(bench, model, input);
    const std::string name = fmt::format("{}, {} x {} points", network, clouds, points);

    if (with_peer) {
        write_values<float>(scratch / "input", input.values);
        Peer peer({bench.python, beside_this_program("torch_peer.py"), network, scratch / "",
                   std::to_string(clouds), std::to_string(points), std::to_string(part_category),
                   std::to_string(bench.peer_threads())});
        peer.time("save");  // warms it
        const double near = ours.require_near(name + " in PyTorch", read_values<float>(scratch / "output"));
        const std::vector<double> times = bench.race_trials({ours.trial(), [&] { return peer.time("run"); }});
        bench.report({name, times[0], "PyTorch", times[1]});
        bench.report({.name = "  rows within 1 % of PyTorch's", .ours = near, .unit = "%"});
    } else {
        bench.report({name, bench.race_trials({ours.trial()})[0]});
    }
    for (const std::string stage : {"sampling", "search", "grouping", "gemm"})
        bench.report({"  in " + stage, ours.seconds_in(stage)});
}

}  // namespace

void networks_suite(const Bench& bench) {
    const bool with_peer = bench.with_peers && bench.has_module("torch, safetensors", "PyTorch");
    note_generated_clouds(bench, "networks");
    for (const auto& [network, design] : reference::upstream_designs()) {
        if (!is_wanted(bench, network)) continue;
        for (const std::size_t clouds : bench.batch ? pointcl::Shape{bench.batch} : pointcl::Shape{1, 8})
            race(bench, network, clouds, with_peer);
    }
}

}  // namespace bench
