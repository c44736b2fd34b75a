// Sparse networks from host sites to host results, against the same weights in spconv's CPU build.

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "forward_pass.hpp"
#include "network_inputs.hpp"
#include "process.hpp"
#include "sparse_inputs.hpp"

namespace bench {
namespace {

using namespace pointcl;

constexpr double tolerance = 1e-4;

struct Contest {
    std::string name;
    std::string peer_network;  ///< As spconv_peer.py calls it.
    std::filesystem::path model;
    VoxelCloud cloud;
    bool is_bounded = false;  ///< On the smallest grid, whose edge drops sites of strided layers.
};

struct Difference {
    double largest = 0;
    double wrong_rows = 0;  ///< Past the tolerance.
};

Difference compare(const std::vector<float>& ours, const std::vector<float>& theirs, std::size_t rows) {
    if (ours.size() != theirs.size()) require_no_fault("spconv's output has another size");
    const std::size_t width = ours.size() / rows;
    Difference difference;
    for (std::size_t row = 0; row < rows; ++row) {
        double most = 0;
        for (std::size_t i = row * width; i < (row + 1) * width; ++i) {
            const double gap = std::abs(ours[i] - theirs[i]);
            most = std::max(most, std::isnan(gap) ? INFINITY : gap);
        }
        difference.largest = std::max(difference.largest, most);
        difference.wrong_rows += most > tolerance;
    }
    return difference;
}

Peer start_spconv(const Bench& bench, const Contest& contest, const Scratch& scratch) {
    write_values<std::int32_t>(scratch / "sites", contest.cloud.sites);
    write_values<float>(scratch / "features", contest.cloud.features);
    std::vector<std::string> command{bench.python,         beside_this_program("spconv_peer.py"),
                                     contest.peer_network, contest.model,
                                     scratch / "",         std::to_string(bench.peer_threads())};
    constexpr int margin = 16;  // no level of these networks reaches it
    for (const int side : contest.cloud.extent())
        command.push_back(std::to_string(side + (contest.is_bounded ? 0 : margin)));
    return Peer(command);
}

void race(const Bench& bench, const Contest& contest, bool with_peer) {
    const VoxelCloud& cloud = contest.cloud;
    const Network network(bench.context, Model(contest.model));
    const PerAxis size = contest.is_bounded ? cloud.extent() : PerAxis{};
    std::vector<float> output;
    StagedWork ours(bench.context, [&] {
        const Array features = Array::upload(bench.context, cloud.features,
                                             {cloud.size(), cloud.features.size() / cloud.size()});
        const Array result = infer(network, cloud.upload(bench.context, size), features);
        output.resize(result.size());
        result.download(std::span(output));
    });
    ours.run();
    const std::string name = fmt::format("{}, {} sites", contest.name, cloud.size());

    if (with_peer) {
        const Scratch scratch;
        Peer peer = start_spconv(bench, contest, scratch);
        const auto difference_after = [&](const std::string& request) {
            peer.time(request);
            return compare(output, read_values<float>(scratch / "output"), cloud.size());
        };
        const double largest = difference_after("alone").largest;
        if (largest > tolerance)
            require_no_fault(fmt::format("{}: it differs from spconv by {}", name, largest));
        const double wrong_rows = difference_after("save").wrong_rows;
        const std::vector<double> times = bench.race_trials({ours.trial(), [&] { return peer.time("run"); }});
        bench.report({name, times[0], "spconv", times[1]});
        bench.report({.name = "  largest difference from one thread's spconv", .ours = largest, .unit = ""});
        bench.report({.name = "  rows that spconv's threads get wrong",
                      .ours = 100 * wrong_rows / static_cast<double>(cloud.size()),
                      .unit = "%"});
    } else {
        bench.report({name, bench.race_trials({ours.trial()})[0]});
    }
    for (const std::string stage : {"sites", "rules", "layers"})
        bench.report({"  in " + stage, ours.seconds_in(stage)});
    double operations = 0;
    for (const LayerSummary& layer : summarize(network, cloud.upload(bench.context, size)))
        operations += 2 * static_cast<double>(layer.useful_operations);
    bench.report({.name = "  useful rate of the layers",
                  .ours = operations / ours.seconds_in("layers") / 1e9,
                  .unit = "GFLOP/s"});
}

}  // namespace

void sparse_suite(const Bench& bench) {
    const bool with_peer = bench.with_peers && bench.has_module("torch, safetensors, spconv", "spconv");
    note_generated_clouds(bench, "sparse");
    if (!bench.data.empty() && is_wanted(bench, "smart_tree")) {
        const std::filesystem::path folder = bench.data / "models/smart_tree";
        const std::filesystem::path model = folder / "noble-elevator-58_model_weights.safetensors";
        race(bench, {"Smart-Tree", "smart_tree", model, tree_voxels(folder)}, with_peer);
        race(bench, {"Smart-Tree, tight grid", "smart_tree", model, tree_voxels(folder), true}, with_peer);
    }
    if (is_wanted(bench, "unet")) {
        const Scratch scratch;
        const SparseDesign design{.notation = "unet:32-64-128-256",
                                  .input_channels = 4,
                                  .classes = std::vector<std::string>(20, "class")};
        make_model(design).save(scratch / "unet.safetensors");
        race(bench,
             {design.notation, "unet", scratch / "unet.safetensors",
              street_voxels(bench, design.input_channels)},
             with_peer);
    }
    if (is_wanted(bench, "layers")) race_sparse_layers(bench);
}

}  // namespace bench
