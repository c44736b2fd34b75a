#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "commands.hpp"
#include "job_report.hpp"

namespace cli {
namespace {

namespace survey = pointcl::survey;

template <class Value>
Json or_null(const std::optional<Value>& value) {
    return value ? Json(*value) : Json();
}

bool takes_surveys(const pointcl::ModelInfo& model) {
    return model.sparse && model.task != pointcl::Task::classification;
}

void report_model(Run& run, const pointcl::ModelInfo& model, const pointcl::NetworkOptions& network) {
    constexpr std::array tasks{"classification", "part_segmentation", "semantic_segmentation"};
    std::string task = tasks.at(static_cast<std::size_t>(model.task));
    const bool is_exact = std::ranges::all_of(
        network.approximations.value_or(model.approximations), [](const pointcl::Approximation& layer) {
            return layer == pointcl::Approximation{.sorted = layer.sorted};
        });
    run.json["architecture"] = model.architecture;
    run.json["task"] = task;
    run.json["exact"] = is_exact;
    std::ranges::replace(task, '_', ' ');
    run.say("model", "{} for {}, {} classes, {}", model.architecture, task, model.classes.size(),
            is_exact ? "exact" : "approximate");
}

void report_passes(Run& run, const survey::InferReport& found) {
    run.json["blocks"] = found.blocks;
    run.json["passes"] = found.passes;
    run.json["from_nearest"] = found.from_nearest;
    run.say("passes", "{}{}", grouped(found.passes),
            found.blocks > 1 ? fmt::format(" over {} blocks", grouped(found.blocks)) : "");
    if (found.from_nearest > 0)
        run.say("nearest", "{} points took the label of the nearest in a pass", grouped(found.from_nearest));
}

/// What stands for a class in a file.
std::vector<int> codes_of(const pointcl::ModelInfo& model, std::size_t number) {
    const bool has_codes = takes_surveys(model) && !model.sparse->codes.empty();
    return has_codes ? model.sparse->codes[number] : std::vector{static_cast<int>(number)};
}

void report_classes(Run& run, const pointcl::ModelInfo& model, const survey::InferReport& found) {
    const std::vector<std::string>& names = model.classes;
    const std::vector<survey::ClassReport>& classes = found.classes;
    std::size_t width = 0, code_width = 3;
    std::vector<std::string> codes;
    for (std::size_t i = 0; i < classes.size(); ++i) {
        width = std::max(width, names[i].size());
        codes.push_back(fmt::format("{}", fmt::join(codes_of(model, i), ",")));
        code_width = std::max(code_width, codes[i].size());
        run.json["classes"].push_back({{"class", i},
                                       {"codes", codes_of(model, i)},
                                       {"name", names[i]},
                                       {"points", classes[i].points},
                                       {"probability", or_null(classes[i].probability)},
                                       {"iou", or_null(classes[i].iou)}});
    }
    run.json["predictions"] = Json::object();
    for (const auto& [code, points] : found.predictions)
        run.json["predictions"][std::to_string(code)] = points;
    std::vector<std::size_t> order(classes.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return classes[i].probability; });
    const bool is_shape = classes.front().probability.has_value();
    if (is_shape) order.resize(std::min(order.size(), run.arguments.infer.top));
    std::string_view heading = is_shape ? "top" : "classes";
    for (const std::size_t i : order) {
        const auto& [points, probability, iou] = classes[i];
        std::string line = fmt::format("{:>{}} {:<{}}", codes[i], code_width, names[i], width);
        if (probability) {
            run.json["top"].push_back({{"class", i}, {"name", names[i]}, {"probability", *probability}});
            line += fmt::format(" {:5.1f} %", 100 * *probability);
        } else if (points > 0 || iou) {
            line += fmt::format(
                " {:>11} {:5.1f} %", grouped(points),
                100 * static_cast<double>(points) / static_cast<double>(found.report.valid_points));
            if (iou) line += fmt::format("   IoU {:5.1f} %", 100 * *iou);
        } else {
            continue;
        }
        run.say(std::exchange(heading, ""), "{}", line);
    }
}

void report_score(Run& run, const survey::Score& score) {
    run.json["labels"] = score.field;
    run.json["scored_points"] = score.points;
    run.json["accuracy"] = score.accuracy;
    run.json["mean_iou"] = score.mean_iou;
    run.say("accuracy", "{:.1f} % of {} points, against '{}'", 100 * score.accuracy, grouped(score.points),
            score.field);
    run.say("mean IoU", "{:.1f} %", 100 * score.mean_iou);
}

void report_profile(Run& run, const pointcl::ModelInfo& model,
                    const std::vector<pointcl::StageTime>& timings) {
    std::vector<pointcl::StageTime> parts{{"sampling"}, {"search"}, {"grouping"}, {"gemm"}};
    if (model.sparse) parts = {{"voxels"}, {"rules"}, {"layers"}};
    double total = 0;
    for (auto& [stage, seconds] : parts) {
        const auto found = std::ranges::find(timings, stage, &pointcl::StageTime::stage);
        if (found != timings.end()) total += seconds = found->seconds;
    }
    std::string_view heading = "profile";
    for (const auto& [stage, seconds] : parts) {
        run.json["profile"][stage] = seconds;
        run.say(std::exchange(heading, ""), "{:<9}{:8.3f} s {:5.1f} %", stage, seconds,
                total > 0 ? 100 * seconds / total : 0);
    }
}

}  // namespace

void infer_command(Run& run) {
    const InferArguments& arguments = run.arguments.infer;
    if (arguments.raw && run.arguments.job.outputs.empty() && !arguments.profile)
        usage_error("infer --raw needs -o OUT.npy");
    const bool is_airborne = arguments.model == "airborne";
    const auto model = run.timed(
        "model", [&] { return is_airborne ? survey::airborne_model() : pointcl::Model(arguments.model); });
    survey::Job job = run.job();
    if (is_airborne && job.field.empty()) job.field = "classification";
    survey::InferJobOptions options = arguments.options;
    if (arguments.approximations)
        options.network.approximations = pointcl::parse_approximations(model, *arguments.approximations);
    report_model(run, model.info(), options.network);

    survey::InferReport found;
    if (arguments.raw) {
        found.report = survey::infer_raw(job, model, options);
        run.json["points"] = found.report.points;
        run.say("points", "{}", grouped(found.report.points));
    } else {
        found = survey::infer(job, model, options);
        report_points(run, found.report);
        run.json["field"] = found.report.field;
        if (!takes_surveys(model.info())) report_passes(run, found);
        report_classes(run, model.info(), found);
        if (found.score) report_score(run, *found.score);
    }
    if (arguments.profile) report_profile(run, model.info(), found.report.timings);
    report_work(run, found.report);
}

}  // namespace cli
