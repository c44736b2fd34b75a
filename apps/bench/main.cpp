#include <fmt/core.h>
#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "bench.hpp"
#include "reference/checkpoints.hpp"

namespace {

using Suite = std::pair<std::string, void (*)(const bench::Bench&)>;

void print_row(const bench::Row& row) {
    fmt::print("{:<44} {:>9.4g} {:<8}", row.name, row.ours, row.unit);
    if (row.other > 0)
        fmt::print(" {:>9.4g} {:<16} {:>7.2f}x", row.other, row.other_name, row.other / row.ours);
    fmt::print("\n");
    std::fflush(stdout);
}

int run(int argc, char** argv) {
    const std::vector<Suite> suites{{"program", bench::program_suite},   {"scans", bench::scans_suite},
                                    {"paper", bench::paper_suite},       {"scaling", bench::scaling_suite},
                                    {"hard", bench::hard_suite},         {"sort", bench::sort_suite},
                                    {"open3d", bench::open3d_suite},     {"pdal", bench::pdal_suite},
                                    {"large", bench::large_suite},       {"live", bench::live_suite},
                                    {"sdf", bench::sdf_suite},           {"convex", bench::convex_suite},
                                    {"gemm", bench::gemm_suite},         {"networks", bench::networks_suite},
                                    {"sampling", bench::sampling_suite}, {"edgepc", bench::edgepc_suite},
                                    {"sparse", bench::sparse_suite},     {"floors", bench::floors_suite}};
    std::vector<std::string> files, meshes, only, networks;
    std::string device, data, python = "python3", pdal = "pdal";
    int repeats = 5;
    std::size_t batch = 0;
    bool as_json = false, no_peers = false, clblast = false;
    CLI::App app("Times pointcl beside its peers, and checks the answers", "pointcl-bench");
    app.add_option("FILE", files, "Scans to race the peers on")->check(CLI::ExistingFile);
    app.add_option("--mesh", meshes, "A mesh for the suites sdf and convex; may be repeated")
        ->allow_extra_args(false)
        ->check(CLI::ExistingFile);
    app.add_option("--only", only, "The suites to run; by default all but large, which takes 8 GB of disk")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(CLI::IsMember(suites));
    app.add_option("--repeats", repeats, "Runs of each contestant; the best counts")
        ->check(CLI::PositiveNumber)
        ->capture_default_str();
    app.add_option("--device", device, "gpu, cpu, pocl, an index or part of a name");
    app.add_option("--python", python, "A Python that has Open3D, PyTorch, spconv or fpsample")
        ->envname("POINTCL_BENCH_PYTHON")
        ->capture_default_str();
    app.add_option("--pdal", pdal, "PDAL's program")->capture_default_str();
    const std::string group = "Suites of networks and their operators";
    app.add_option("--data", data, "The folder of sample data; without it, clouds are generated")
        ->envname("POINTCL_TEST_DATA")
        ->check(CLI::ExistingDirectory)
        ->group(group);
    std::vector<std::string> known_networks{"smart_tree", "unet", "layers"};  // the parts of the suite sparse
    for (const auto& [name, design] : reference::upstream_designs()) known_networks.push_back(name);
    app.add_option("--network", networks, "The networks to run; by default all")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(CLI::IsMember(known_networks))
        ->group(group);
    app.add_option("--batch", batch, "Clouds in a pass, in place of the suite's own numbers")
        ->check(CLI::Range(1, 256))
        ->group(group);
    app.add_flag("--no-peers", no_peers, "Leave out OpenBLAS, PyTorch, spconv and fpsample")->group(group);
    app.add_flag("--clblast", clblast, "Time CLBlast on a CPU too")->group(group);
    app.add_flag("--json", as_json, "Print one JSON object");
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    }

    bench::Bench bench{pointcl::Context(pointcl::find_device(device)),
                       {files.begin(), files.end()},
                       repeats,
                       print_row,
                       python,
                       pdal,
                       {meshes.begin(), meshes.end()},
                       data,
                       networks,
                       batch,
                       !no_peers,
                       clblast};
    nlohmann::ordered_json json{{"device", bench.context.device().name()}, {"rows", nlohmann::json::array()}};
    if (as_json) {
        bench.report = [&](const bench::Row& row) {
            auto& entry = json["rows"].emplace_back(
                nlohmann::ordered_json{{"name", row.name}, {"ours", row.ours}, {"unit", row.unit}});
            if (row.other > 0)
                entry.update(
                    {{"other_name", row.other_name}, {"other", row.other}, {"ratio", row.other / row.ours}});
        };
    } else {
        fmt::print("{}\n{:<44} {:>9} {:<8} {:>9} {:<16} {:>8}\n", bench.context.device().name(), "", "ours",
                   "", "other", "", "ratio");
    }
    for (const auto& [name, suite] : suites) {
        if (only.empty() ? name != "large" : std::count(only.begin(), only.end(), name) > 0) suite(bench);
    }
    if (as_json) fmt::print("{}\n", json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace));
    return 0;
}

}  // namespace

int main(int argc, char** argv) {
    try {
        return run(argc, argv);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "pointcl-bench: %s\n", error.what());
        return 1;
    }
}
