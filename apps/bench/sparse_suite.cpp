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

/// Relative for values over 1: Smart-Tree's reach 155, where one step of a float32 is 1.5e-5.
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
        bool is_right = true;
        for (std::size_t i = row * width; i < (row + 1) * width; ++i) {
            const double gap = std::abs(ours[i] - theirs[i]);
            difference.largest = std::max(difference.largest, gap);
            is_right &= gap <= tolerance * std::max(1.0F, std::abs(theirs[i]));
        }
        difference.wrong_rows += !is_right;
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

void race_spconv(const Bench& bench, const Contest& contest, const std::string& name, const Trial& ours,
                 const std::vector<float>& output) {
    const Scratch scratch;
    Peer peer = start_spconv(bench, contest, scratch);
    const auto output_of = [&](const std::string& request) {
        peer.time(request);
        return read_values<float>(scratch / "output");
    };
    const std::size_t rows = contest.cloud.size();
    const std::vector<float> alone = output_of("alone");
    const Difference difference = compare(output, alone, rows);
    if (difference.wrong_rows > 0)
        require_no_fault(fmt::format("{}: {} rows differ from spconv's, by up to {}", name,
                                     difference.wrong_rows, difference.largest));
    const double spoilt = compare(output_of("save"), alone, rows).wrong_rows;

    const std::vector<double> times = bench.race_trials({ours, [&] { return peer.time("run"); }});
    bench.report({name, times[0], "spconv", times[1]});
    bench.report({.name = "  rows that spconv's threads get wrong",
                  .ours = 100 * spoilt / static_cast<double>(rows),
                  .unit = "%"});
    bench.report({.name = "  most off spconv's on one thread", .ours = difference.largest, .unit = ""});
    if (contest.peer_network != "smart_tree") return;
    const std::vector<float> exact = output_of("double");
    bench.report({"  most off spconv's in float64", compare(output, exact, rows).largest, "spconv",
                  compare(alone, exact, rows).largest, ""});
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
        race_spconv(bench, contest, name, ours.trial(), output);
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
        for (const char* notation : {"unet:16-32-64-128", "unet:32-64-128-256"}) {
            const SparseDesign design{
                .notation = notation, .input_channels = 4, .classes = std::vector<std::string>(20, "class")};
            make_model(design).save(scratch / "unet.safetensors");
            race(bench,
                 {design.notation, "unet", scratch / "unet.safetensors",
                  street_voxels(bench, design.input_channels)},
                 with_peer);
        }
    }
    if (is_wanted(bench, "layers")) race_sparse_layers(bench);
}

}  // namespace bench
