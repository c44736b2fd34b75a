#include "arguments.hpp"

#include <map>

#include <CLI/CLI.hpp>

#include "commands.hpp"

namespace cli {
namespace {

using pointcl::DensityMeasure;
using pointcl::SearchMethod;

/// An option that takes one of several names. The first is the default.
template <class Value>
CLI::Option* add_choice(CLI::App& command, const std::string& flag, Value& value,
                        const std::vector<std::pair<std::string, Value>>& choices, const std::string& help) {
    const auto choose = [&value, choices](const std::string& name) {
        for (const auto& choice : choices) {
            if (choice.first == name) value = choice.second;
        }
    };
    return command.add_option_function<std::string>(flag, choose, help)
        ->check(CLI::IsMember(choices))
        ->type_name("")
        ->default_str(choices.front().first);
}

/// An option whose one value joins a list.
CLI::Option* add_path(CLI::App& command, const std::string& flag, std::vector<Path>& paths,
                      const std::string& help) {
    return command
        .add_option_function<std::string>(
            flag, [&paths](const std::string& path) { paths.emplace_back(path); }, help)
        ->type_name("FILE");
}

CLI::App& add_command(CLI::App& app, Arguments& arguments, void (*run)(Run&), const std::string& name,
                      const std::string& help) {
    CLI::App& command = *app.add_subcommand(name, help);
    command.callback([&arguments, run] { arguments.command = run; });
    const std::string group = "General";
    command.add_flag("--json", arguments.json, "Print one JSON object in place of the summary")->group(group);
    command.add_flag("-q,--quiet", arguments.quiet, "Print no summary, progress or warnings")->group(group);
    command
        .add_option("--device", arguments.device,
                    "gpu, cpu, pocl, an index or part of a name (or set POINTCL_DEVICE)")
        ->group(group);
    command.add_option("--memory-limit", arguments.memory_limit, "Such as 512M or 2G")
        ->transform(CLI::AsSizeValue(false).description(""))
        ->type_name("SIZE")
        ->group(group);
    return command;
}

void add_reading(CLI::App& command, Arguments& arguments) {
    command.add_option("--input-format", arguments.read.format,
                       "An extension, where the name has none or is - (standard input)");
    command
        .add_option("--columns", arguments.read.columns,
                    "Names for the columns of text, .npy or .bin, such as _,x,y,z,intensity")
        ->delimiter(',')
        ->allow_extra_args(false);
}

void add_writing(CLI::App& command, Arguments& arguments) {
    command.add_option("--output-format", arguments.write.format,
                       "An extension, where the name has none or is - (standard output)");
    command.add_flag("--ascii", arguments.write.ascii, "Write PLY and PCD as text");
}

void add_search(CLI::App& command, Arguments& arguments, SearchMethod& method) {
    add_choice(command, "--method", method,
               {{"auto", SearchMethod::automatic},
                {"brute", SearchMethod::brute},
                {"partitioned", SearchMethod::partitioned}},
               "All are exact");
    command.add_option(
        "--unit", arguments.unit,
        "The coordinates' unit, in place of the file's: m, cm, mm, ft, us-ft, or two such as m,ft");
    add_reading(command, arguments);
}

void add_simulate(CLI::App& app, Arguments& arguments) {
    using pointcl::survey::Scene;
    CLI::App& command = add_command(app, arguments, simulate_command, "simulate",
                                    "Make a scan with a simulated laser scanner");
    add_path(command, "-o,--output", arguments.outputs, "The point file to write")->required();
    auto& options = arguments.simulate;
    add_choice(
        command, "--scene", options.scene,
        {{"terrestrial", Scene::terrestrial}, {"airborne", Scene::airborne}, {"street", Scene::street}},
        "What is scanned, and how");
    command.add_option("--points", options.points, "How many")
        ->check(CLI::NonNegativeNumber.description(""))
        ->capture_default_str();
    command.add_option("--seed", options.seed, "Picks the scene's details and the noise")
        ->capture_default_str();
    command.add_option("--range-noise", options.range_noise, "A factor on the scanner's usual noise")
        ->capture_default_str();
    add_writing(command, arguments);
}

void add_density(CLI::App& app, Arguments& arguments) {
    using pointcl::survey::Palette;
    CLI::App& command = add_command(app, arguments, density_command, "density",
                                    "Measure how densely each point's surroundings are scanned");
    command.add_option("IN", arguments.inputs, "Point files; several are one survey")
        ->required()
        ->type_name("FILE");
    command
        .add_option(
            "-o,--output", arguments.outputs,
            "A point file with the new field, a .png map, or the bare values as .npy; may be repeated")
        ->allow_extra_args(false)
        ->type_name("FILE");
    command
        .add_option("--out-dir", arguments.out_dir,
                    "Write each input here under its own name, with the new field")
        ->type_name("DIR");
    auto& options = arguments.density;
    CLI::Option* k = command.add_option("-k", options.k, "Neighbours of each point")
                         ->check(CLI::Range(1, pointcl::max_k))
                         ->capture_default_str();
    command.add_option("--radius", options.radius, "Count the points within this distance instead")
        ->excludes(k);
    CLI::Option* measure = add_choice(command, "--measure", options.measure,
                                      {{"inverse-sum", DensityMeasure::inverse_sum},
                                       {"spacing", DensityMeasure::spacing},
                                       {"surface", DensityMeasure::surface},
                                       {"volume", DensityMeasure::volume}},
                                      "With --radius, surface (then the default) or volume");
    command.parse_complete_callback([&options, measure] {
        if (options.radius && measure->empty()) options.measure = DensityMeasure::surface;
    });
    command.add_flag("--distinct", options.distinct, "Count coincident points once");
    command.add_option("--field", arguments.field, "The new field's name");
    add_choice(command, "--palette", arguments.picture.palette,
               {{"red-green", Palette::red_green}, {"colour-blind", Palette::colour_blind}},
               "The map's colours; red is thin in both");
    command.add_option("--picture-size", arguments.picture.size, "Pixels along the map's longer side")
        ->check(CLI::Range(400, 8000))
        ->capture_default_str();
    add_search(command, arguments, options.method);
    add_writing(command, arguments);
}

void add_knn(CLI::App& app, Arguments& arguments) {
    CLI::App& command =
        add_command(app, arguments, knn_command, "knn", "Find each point's k nearest neighbours");
    add_path(command, "IN", arguments.inputs, "A point file")->required();
    command.add_option("--queries", arguments.queries, "Search for these points instead of IN's own")
        ->type_name("FILE");
    command.add_option("-k", arguments.knn.k, "Neighbours of each point")
        ->check(CLI::Range(1, pointcl::max_k))
        ->capture_default_str();
    command.add_option("--radius", arguments.knn.radius, "Leave out neighbours farther than this");
    command.add_option("--indices", arguments.indices, "Write int32 [N, k]; -1 pads a short row")
        ->type_name("OUT.npy");
    command.add_option("--distances", arguments.distances, "Write float32 [N, k]; infinity pads a short row")
        ->type_name("OUT.npy");
    add_search(command, arguments, arguments.knn.method);
}

}  // namespace

std::optional<int> parse_arguments(int argc, char** argv, Arguments& arguments) {
    CLI::App app("Fast point-cloud processing on any OpenCL device", "pointcl");
    app.set_version_flag("--version", "pointcl " POINTCL_VERSION);
    app.require_subcommand(0, 1);

    add_density(app, arguments);
    add_knn(app, arguments);

    CLI::App& info = add_command(app, arguments, info_command, "info", "Describe a point file");
    add_path(info, "FILE", arguments.inputs, "A point file")->required();
    add_reading(info, arguments);

    CLI::App& convert =
        add_command(app, arguments, convert_command, "convert", "Write a point file in another format");
    add_path(convert, "IN", arguments.inputs, "A point file")->required();
    add_path(convert, "OUT", arguments.outputs, "Its extension picks the format")->required();
    add_reading(convert, arguments);
    add_writing(convert, arguments);

    add_simulate(app, arguments);
    add_command(app, arguments, devices_command, "devices", "List the OpenCL devices")
        .add_flag("--check", arguments.check, "Run every kernel against a reference on the chosen device");

    try {
        app.parse(argc, argv);
        if (arguments.command) return {};
        std::cerr << app.help();
        return 2;
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    }
}

}  // namespace cli
