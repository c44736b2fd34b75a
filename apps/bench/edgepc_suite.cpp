// EdgePC's six workloads with its approximations, against its baseline and against our exact operators.

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "forward_pass.hpp"
#include "process.hpp"

namespace bench {
namespace {

using namespace pointcl;

struct Workload {
    const char* network;
    std::size_t clouds;
    std::size_t points;
};

/// The paper gives the batches of the first two. S3DIS stands in for ScanNet in the second and the last.
constexpr std::array<Workload, 6> workloads{{{"pointnet2_sem", 32, 8192},
                                             {"pointnet2_sem", 14, 8192},
                                             {"dgcnn_cls", 16, 1024},
                                             {"dgcnn_part", 4, 2048},
                                             {"dgcnn_sem", 4, 4096},
                                             {"dgcnn_sem", 2, 8192}}};

/// Of the approximated pass, then of the baseline and of the exact pass.
using Times = std::array<double, 3>;

struct Result {
    Times searching;
    Times whole;
};

double percent_equal(const std::vector<int>& labels, const std::vector<int>& others) {
    if (labels.size() != others.size()) require_no_fault("two lists of labels differ in size");
    return 100 *
           std::transform_reduce(labels.begin(), labels.end(), others.begin(), 0.0, std::plus(),
                                 std::equal_to()) /
           static_cast<double>(labels.size());
}

/// What a constant answer would keep. Seeded weights may give nearly every point one label.
double percent_commonest(const std::vector<int>& labels) {
    std::map<int, std::size_t> counts;
    for (const int label : labels) ++counts[label];
    const int commonest = std::ranges::max(labels, {}, [&](int label) { return counts[label]; });
    return percent_equal(labels, std::vector(labels.size(), commonest));
}

std::optional<Model> trained_model(const Bench& bench, const std::string& network) {
    if (network != "dgcnn_sem" || bench.data.empty()) return {};
    return Model(bench.data / "models/dgcnn_s3dis/model_6.safetensors");
}

Result race(const Bench& bench, std::size_t number, const Workload& workload) {
    const Scratch scratch;
    const std::optional<Model> trained = trained_model(bench, workload.network);
    const Model model = trained ? *trained : seeded_model(workload.network, scratch / "model.safetensors");
    const Clouds input =
        input_for(bench, model, bench.batch ? bench.batch : workload.clouds, workload.points);
    const std::string name =
        fmt::format("W{} {}, {} x {} points", number, workload.network, input.shape[0], input.shape[1]);

    ForwardPass approximate(bench, model, input, {.approximations = parse_approximations(model, "edgepc")});
    ForwardPass baseline(bench, model, input, {.method = SearchMethod::brute});
    ForwardPass exact(bench, model, input);
    const double near = exact.require_near(name + " by brute force", baseline.output());

    const auto searching = [](const ForwardPass& pass) {
        return pass.seconds_in("sampling") + pass.seconds_in("search");
    };
    const std::vector<double> times =
        bench.race_trials({approximate.trial(), baseline.trial(), exact.trial()});
    const Result result{{searching(approximate), searching(baseline), searching(exact)},
                        {times[0], times[1], times[2]}};
    bench.report({name, times[0], "baseline", times[1]});
    bench.report({"  whole pass", times[0], "exact", times[2]});
    bench.report({"  sampling and search", result.searching[0], "baseline", result.searching[1]});
    bench.report({"  sampling and search", result.searching[0], "exact", result.searching[2]});
    bench.report({.name = "  exact rows within 1 % of the baseline's", .ours = near, .unit = "%"});
    bench.report({fmt::format("  labels kept, with {} weights", trained ? "trained" : "seeded"),
                  percent_equal(approximate.labels(), exact.labels()), "by one label",
                  percent_commonest(exact.labels()), "%"});
    return result;
}

void report_means(const Bench& bench, const std::vector<Result>& results) {
    for (const std::size_t other : {1, 2}) {
        for (const auto part : {&Result::searching, &Result::whole}) {
            double logarithms = 0;
            for (const Result& result : results)
                logarithms += std::log((result.*part)[other] / (result.*part)[0]);
            bench.report({.name = fmt::format("Geometric mean: {}, over {}",
                                              part == &Result::whole ? "whole" : "search",
                                              other == 1 ? "baseline" : "exact"),
                          .ours = std::exp(logarithms / static_cast<double>(results.size())),
                          .unit = "x"});
        }
    }
}

/// The true accuracy of a network that was trained with exact operators.
void accuracy(const Bench& bench, const Model& model) {
    const LabelledBlocks rooms = labelled_rooms(bench);
    const std::vector<int> exact = ForwardPass(bench, model, rooms.input).labels();
    const double agreement = percent_equal(exact, rooms.upstream);
    if (agreement < 99.5)
        require_no_fault(fmt::format("only {:.2f} % of the labels are upstream's", agreement));
    const double exact_accuracy = percent_equal(exact, rooms.truth);
    bench.report({.name = "Accuracy of the trained DGCNN in two rooms", .ours = exact_accuracy, .unit = "%"});
    bench.report({.name = "  labels equal to upstream's", .ours = agreement, .unit = "%"});
    for (const std::string choice : {"edgepc", "1:window", "1:window+shifted", "1:window=256+shifted",
                                     "1:window+shifted,3:reuse", "2:reuse", "3:reuse"}) {
        const ForwardPass pass(bench, model, rooms.input,
                               {.approximations = parse_approximations(model, choice)});
        bench.report({.name = "  accuracy with " + choice,
                      .ours = percent_equal(pass.labels(), rooms.truth),
                      .unit = "%"});
    }
}

}  // namespace

void edgepc_suite(const Bench& bench) {
    note_generated_clouds(bench, "edgepc");
    std::vector<Result> results;
    for (std::size_t i = 0; i < workloads.size(); ++i) {
        if (is_wanted(bench, workloads[i].network)) results.push_back(race(bench, i + 1, workloads[i]));
    }
    if (results.size() > 1) report_means(bench, results);
    if (const auto model = trained_model(bench, "dgcnn_sem"); model && is_wanted(bench, "dgcnn_sem"))
        accuracy(bench, *model);
}

}  // namespace bench
