#include <algorithm>

#include <fmt/format.h>

#include "commands.hpp"
#include "job_report.hpp"

namespace cli {
namespace {

namespace survey = pointcl::survey;

void show_epoch(Run& run, const survey::Epoch& epoch, Json& history) {
    history.push_back({{"epoch", epoch.number},
                       {"loss", epoch.loss},
                       {"accuracy", epoch.accuracy},
                       {"seconds", epoch.seconds}});
    run.note(fmt::format("epoch {:>{}}/{}   loss {:.3f}   accuracy {:5.1f} %   {:.1f} s", epoch.number,
                         fmt::formatted_size("{}", epoch.epochs), epoch.epochs, epoch.loss,
                         100 * epoch.accuracy, epoch.seconds));
}

void report_input(Run& run, const pointcl::SparseInput& input) {
    using enum pointcl::SparseSource;
    constexpr std::array sources{"shape", "scene", "strokes", "frames"};
    constexpr std::array lattices{"cubic", "tetrahedral", "square", "triangular"};
    const pointcl::SiteGrid& grid = input.grid;
    const char* source = sources.at(static_cast<std::size_t>(input.source));
    const char* lattice =
        lattices.at(static_cast<std::size_t>(grid.lattice) + (grid.dimensions == 2 ? 2 : 0));
    run.json["source"] = source;
    run.json["lattice"] = lattice;
    run.json["size"] = grid.size;
    const std::string place = fmt::format("on a {} grid of {}", lattice, fmt::join(grid.size, " x "));
    if (input.source == scene) {
        run.json["voxel_size"] = input.voxel_size;
        run.json["features"] = input.features;
        run.say("input", "voxels of {:.3g} m with {}", input.voxel_size, fmt::join(input.features, ", "));
    } else if (input.source == frames) {
        run.json["threshold"] = input.threshold;
        run.say("input", "changes of over {:.3g} % between frames, {}", 100 * input.threshold, place);
    } else {
        run.json["scale"] = input.scale;
        run.say("input", "{} {:.3g} sites across, {}", input.source == shape ? "shapes" : source, input.scale,
                place);
    }
}

void report_design(Run& run, const survey::TrainReport& found) {
    const bool classifies = found.model.task == pointcl::Task::classification;
    run.json["task"] = classifies ? "classification" : "semantic_segmentation";
    run.json["network"] = found.notation;
    run.say("network", "{}", found.notation);
    report_input(run, *found.model.sparse);
    run.json["samples"] = found.samples;
    run.json["left_out"] = found.left_out;
    run.say(
        "samples", "{} in {} classes{}", grouped(found.samples), found.model.classes.size(),
        found.left_out.empty() ? "" : fmt::format("; files left out: {}", grouped(found.left_out.size())));
}

void report_layers(Run& run, const std::vector<pointcl::LayerSummary>& layers) {
    std::size_t name_width = 5, kind_width = 4;
    for (const pointcl::LayerSummary& layer : layers) {
        name_width = std::max(name_width, layer.name.size());
        kind_width = std::max(kind_width, layer.kind.size());
    }
    const auto row = [&](std::string_view label, const auto& name, const auto& kind, const auto&... rest) {
        run.say(label, "{:<{}}  {:<{}} {:>11} {:>8} {:>9} {:>14} {:>14}", name, name_width, kind, kind_width,
                rest...);
    };
    row("a sample", "layer", "kind", "size", "channels", "sites", "operations", "useful");
    std::uint64_t operations = 0, useful = 0;
    for (const pointcl::LayerSummary& layer : layers) {
        run.json["layers"].push_back({{"name", layer.name},
                                      {"kind", layer.kind},
                                      {"size", layer.size},
                                      {"channels", layer.channels},
                                      {"sites", layer.sites},
                                      {"operations", layer.operations},
                                      {"useful_operations", layer.useful_operations}});
        row("", layer.name, layer.kind, fmt::to_string(fmt::join(layer.size, "x")), layer.channels,
            grouped(layer.sites), grouped(layer.operations), grouped(layer.useful_operations));
        operations += layer.operations;
        useful += layer.useful_operations;
    }
    run.json["operations"] = operations;
    run.json["useful_operations"] = useful;
    row("", "total", "", "", "", "", grouped(operations), grouped(useful));
}

void report_steps(Run& run, const survey::TrainReport& found) {
    run.json["epochs"] = found.epochs;
    run.json["batch"] = found.batch;
    run.json["steps"] = found.steps;
    run.json["resumed_steps"] = found.resumed_steps;
    run.say("training", "{} epochs, {} steps{}", grouped(found.epochs), grouped(found.steps),
            found.resumed_steps > 0 ? fmt::format(", resumed after {}", grouped(found.resumed_steps)) : "");
    const auto report_rate = [&](const char* key, const std::optional<double>& rate, const char* what) {
        if (!rate) return;
        run.json[key] = *rate;
        run.say("", "{:.{}f} {} a second", *rate, *rate < 100 ? 1 : 0, what);
    };
    report_rate("samples_per_second", found.samples_per_second, "samples");
    report_rate("tests_per_second", found.tests_per_second, "tests");
}

void report_test(Run& run, const survey::TrainReport& found) {
    std::size_t width = 0;
    std::uint64_t tested = 0;
    for (const survey::TrainedClass& each : found.classes) width = std::max(width, each.name.size());
    run.json["held_out"] = found.held_out;
    std::string_view heading = "held out";
    for (const std::string& part : found.held_out) run.say(std::exchange(heading, ""), "{}", part);
    heading = "classes";
    for (const auto& [name, count, iou] : found.classes) {
        run.json["classes"].push_back({{"name", name}, {"tested", count}});
        tested += count;
        if (!iou && found.accuracy)
            run.say(std::exchange(heading, ""), "{:<{}} {:>11}", name, width, "not tested");
        if (!iou) continue;
        run.json["classes"].back()["iou"] = *iou;
        run.say(std::exchange(heading, ""), "{:<{}} {:>11}   IoU {:5.1f} %", name, width, grouped(count),
                100 * *iou);
    }
    run.json["tested"] = tested;
    if (!found.accuracy) return run.say("accuracy", "unknown, since nothing was held out");
    run.json["accuracy"] = *found.accuracy;
    run.json["mean_iou"] = *found.mean_iou;
    const std::vector<double>& by_folds = found.accuracy_by_folds;
    std::string counted = by_folds.empty() ? "points" : "samples";
    if (!by_folds.empty()) run.json["accuracy_by_folds"] = by_folds;
    if (by_folds.size() > 1)
        counted += fmt::format(" in {} folds, and {:.1f} % in one", by_folds.size(), 100 * by_folds.front());
    run.say("accuracy", "{:.1f} % of {} {}", 100 * *found.accuracy, grouped(tested), counted);
    run.say("mean IoU", "{:.1f} %", 100 * *found.mean_iou);
}

}  // namespace

void train_command(Run& run) {
    survey::TrainOptions options = run.arguments.train;
    if (run.arguments.job.outputs.empty() && !options.summary)
        usage_error("train needs -o MODEL.safetensors, or --summary");
    Json history = Json::array();
    options.on_epoch = [&](const survey::Epoch& epoch) { show_epoch(run, epoch, history); };
    const survey::TrainReport found = survey::train(run.job(), options);
    report_design(run, found);
    if (options.summary) {
        report_layers(run, found.layers);
    } else {
        report_steps(run, found);
        report_test(run, found);
        run.json["history"] = history;
    }
    report_work(run, found.report);
}

}  // namespace cli
