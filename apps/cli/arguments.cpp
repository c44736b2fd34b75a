#include "arguments.hpp"

#include "commands.hpp"
#include "infer_arguments.hpp"
#include "knn_arguments.hpp"
#include "offload_arguments.hpp"
#include "options.hpp"
#include "sdf_arguments.hpp"
#include "train_arguments.hpp"

namespace cli {
namespace {

constexpr const char* value_outputs =
    "A point file with the new field, an .html page, a .png map, or the bare values as .npy";

void add_simulate(CLI::App& app, Arguments& arguments) {
    using pointcl::survey::SimulatedScene;
    CLI::App& command = add_command(app, arguments, simulate_command, "simulate",
                                    "Make a scan with a simulated laser scanner");
    add_path(command, "-o,--output", arguments.job.outputs, "The point file to write")->required();
    auto& options = arguments.simulate;
    add_choice(command, "--scene", options.scene,
               {{"terrestrial", SimulatedScene::terrestrial},
                {"airborne", SimulatedScene::airborne},
                {"street", SimulatedScene::street}},
               "What is scanned, and how");
    CLI::Option* points =
        command.add_option("--points", options.points, "How many; 120,000 for each of --frames")
            ->check(not_negative())
            ->capture_default_str();
    command.add_option("--seed", options.seed, "Picks the scene's details and the noise")
        ->capture_default_str();
    command.add_option("--range-noise", options.range_noise, "A factor on the scanner's usual noise")
        ->capture_default_str();
    CLI::Option* frames = command
                              .add_option("--frames", arguments.drive_frames,
                                          "Drive along the street, and write this many numbered files")
                              ->check(positive());
    command.add_option("--rate", arguments.drive.rate, "A drive's frames a second")
        ->needs(frames)
        ->capture_default_str();
    command.parse_complete_callback([&options, &drive = arguments.drive, points] {
        if (!points->empty()) drive.points = options.points;
        drive.seed = options.seed;
        drive.range_noise = options.range_noise;
    });
    add_writing(command, arguments.job);
}

void add_density(CLI::App& app, Arguments& arguments) {
    using enum pointcl::DensityMeasure;
    CLI::App& command = add_command(app, arguments, density_command, "density",
                                    "Measure how densely each point's surroundings are scanned");
    add_survey(command, arguments.job, value_outputs);
    auto& options = arguments.density;
    CLI::Option* k = add_k(command, options.k);
    command.add_option("--radius", options.radius, "Count the points within this distance instead")
        ->excludes(k);
    add_choice(command, "--measure", options.measure,
               {{"auto", std::nullopt},
                {"inverse-sum", inverse_sum},
                {"spacing", spacing},
                {"surface", surface},
                {"volume", volume}},
               "auto is inverse-sum, or surface with --radius, which also allows volume");
    command.add_flag("--distinct", options.distinct, "Count coincident points once");
    command.add_option("--field", arguments.job.field, "The new field's name");
    add_method(command, options.method);
    add_picture(command, arguments.job);
}

void add_normals(CLI::App& app, Arguments& arguments) {
    CLI::App& command =
        add_command(app, arguments, normals_command, "normals", "Estimate surface normals and curvature");
    add_survey(command, arguments.job,
               "A point file with the new fields, an .html page, a .png map of curvature, or [N, 4] as .npy");
    add_k(command, arguments.normals.k);
    add_position(command, "--viewpoint", arguments.normals.viewpoint,
                 "Turn the normals towards this point, in the file's coordinates, rather than up");
    add_method(command, arguments.normals.method);
    add_picture(command, arguments.job);
}

void add_outliers(CLI::App& app, Arguments& arguments) {
    using enum pointcl::survey::OutlierAction;
    CLI::App& command =
        add_command(app, arguments, outliers_command, "outliers", "Mark or remove isolated points");
    add_survey(command, arguments.job, "A point file, an .html page, or the bare marks as .npy");
    add_page(command, arguments.job);
    CLI::Option* k = add_k(command, arguments.statistical.k);
    CLI::Option* multiplier =
        command
            .add_option("--multiplier", arguments.statistical.multiplier,
                        "Standard deviations by which an outlier's spacing exceeds the mean")
            ->capture_default_str();
    CLI::Option* radius = command
                              .add_option("--radius", arguments.sparse.radius,
                                          "Instead, mark points with too few others within this distance")
                              ->excludes(k, multiplier);
    command.add_option("--min-neighbors", arguments.sparse.min_neighbors, "How many others are enough")
        ->needs(radius)
        ->capture_default_str();
    command.parse_complete_callback([&arguments, radius] { arguments.by_radius = !radius->empty(); });
    add_choice(command, "--action", arguments.outlier_action,
               {{"flag", flag}, {"classify", classify}, {"remove", remove}},
               "Add a field of marks, set class 7 (noise), or leave outliers out");
    command.add_option("--field", arguments.job.field, "The new field's name");
}

void add_distance(CLI::App& app, Arguments& arguments) {
    CLI::App& command = add_command(app, arguments, distance_command, "distance",
                                    "Measure from each point to the nearest point of another cloud");
    add_survey(command, arguments.job, value_outputs);
    command.add_option("--to", arguments.references, "The other cloud's files")
        ->required()
        ->type_name("FILE");
    command.add_option("--field", arguments.job.field, "The new field's name");
    add_picture(command, arguments.job);
}

void add_watch(CLI::App& app, Arguments& arguments) {
    CLI::App& command = add_command(app, arguments, watch_command, "watch",
                                    "Merge scans as they land in a folder, and show them in a browser");
    auto& options = arguments.watch;
    command.add_option("DIR", options.folder, "Where the scans land")->required()->type_name("");
    add_paths(command, "--base", arguments.job.inputs,
              "A model to start from, such as an airborne scan; may be repeated");
    CLI::Option* refine =
        command.add_flag("--refine", options.refine, "Fit each scan to the earlier ones by ICP");
    command.add_option("--max-distance", options.max_distance, "How far from its place a scan may lie")
        ->capture_default_str()
        ->needs(refine);
    add_k(command, options.k);
    command.add_option("--spacing", options.spacing, "Required of regions that give none")->check(positive());
    command.add_option("--min-share", options.min_share, "Of a region that must be met")
        ->capture_default_str();
    add_paths(command, "-o,--output", arguments.job.outputs,
              "Kept up to date: the merged points with their density, an .html page, a .png map, or the bare "
              "densities as .npy; may be repeated");
    command.add_flag("--once", options.once, "Take in what is there, write the outputs and exit");
    command.add_option("--max-points", options.max_points, "The page of a larger site is thinned evenly")
        ->capture_default_str();
    add_palette(command, arguments.job);
    const auto add_server_option = [&](const char* flag, auto& value, const char* help) {
        command.add_option(flag, value, help)->capture_default_str()->group("Server");
    };
    add_server_option("--port", options.port, "0 takes any that is free");
    add_server_option("--host", options.host, "The address to listen on; 0.0.0.0 lets other machines in");
    add_server_option("--token", options.token,
                      "What browsers must know; made up if other machines can connect");
    add_unit(command, arguments.job);
    add_reading(command, arguments.job);
    add_writing(command, arguments.job);
}

void add_thin(CLI::App& app, Arguments& arguments) {
    CLI::App& command = add_command(app, arguments, thin_command, "thin", "Keep one point in each voxel");
    add_survey(command, arguments.job, "A point file or an .html page");
    command.add_option("--voxel-size", arguments.voxel_size, "A voxel's side")->required();
    command
        .add_option("--regions", arguments.regions, "GeoJSON regions of relevance, where every point is kept")
        ->type_name("FILE");
    add_page(command, arguments.job);
}

void add_coverage(CLI::App& app, Arguments& arguments) {
    CLI::App& command = add_command(app, arguments, coverage_command, "coverage",
                                    "Judge whether a scan is dense enough, and say where it is not");
    command.footer("The exit status is 3 if the scan fails.");
    add_inputs(command, arguments.job);
    add_paths(command, "-o,--output", arguments.job.outputs,
              "An .html report, a .tif of density, or the voids or thin places as .geojson; may be repeated");
    auto& options = arguments.coverage;
    const auto add_positive = [&](const char* flag, double& value, const char* help) {
        return command.add_option(flag, value, help)->check(positive());
    };
    add_positive("--spacing", options.spacing,
                 "S, the spacing required; with --regions, where they give none");
    command
        .add_option("--min-share", options.min_share,
                    "Of the cells that must be occupied, or of a region that must be met")
        ->capture_default_str();
    add_positive("--void-area", options.void_area,
                 "The least area of a void or thin place; by default (4 S)^2");
    command.add_option("--max-places", options.max_places, "How many voids or thin places are listed")
        ->check(not_negative())
        ->capture_default_str();
    command.add_option("--quality", options.quality, "Take the spacing and density of QL0, QL1, QL2 or QL3")
        ->group("Airborne");
    add_positive("--min-density", options.min_density, "Pulses for each square metre; by default 1 / S^2")
        ->group("Airborne");
    command
        .add_flag("--allow-voids", options.allow_voids, "List voids, such as lakes, without failing for them")
        ->group("Airborne");
    command.add_option("--boundary", options.boundary, "GeoJSON polygons of what was to be surveyed")
        ->type_name("FILE")
        ->group("Airborne");
    CLI::Option* regions =
        command
            .add_option("--regions", options.regions, "GeoJSON regions of relevance, each with its spacing")
            ->type_name("FILE")
            ->group("Terrestrial");
    add_k(command, options.k)->needs(regions)->group("Terrestrial");
    add_page(command, arguments.job);
    add_measuring(command, arguments.job);
}

void add_view(CLI::App& app, Arguments& arguments) {
    CLI::App& command =
        add_command(app, arguments, view_command, "view", "Write a page that shows the points in 3D");
    add_inputs(command, arguments.job);
    add_paths(command, "-o,--output", arguments.job.outputs, "The .html file")->required();
    command.add_option("--colour-by", arguments.job.page.colour_by,
                       "The field that colours the points at first");
    add_page(command, arguments.job);
    add_unit(command, arguments.job);
    add_reading(command, arguments.job);
}

}  // namespace

std::optional<int> parse_arguments(int argc, char** argv, Arguments& arguments) {
    CLI::App app("Fast point-cloud processing on any OpenCL device", "pointcl");
    app.set_version_flag("--version", "pointcl " POINTCL_VERSION);
    app.require_subcommand(0, 1);

    add_density(app, arguments);
    add_coverage(app, arguments);
    add_view(app, arguments);
    add_knn(app, arguments);
    add_sample(app, arguments);
    add_normals(app, arguments);
    add_outliers(app, arguments);
    add_distance(app, arguments);
    add_sdf(app, arguments);
    add_infer(app, arguments);
    add_train(app, arguments);
    add_thin(app, arguments);
    add_watch(app, arguments);
    add_offloading(app, arguments);

    CLI::App& info = add_command(app, arguments, info_command, "info", "Describe a point file");
    add_path(info, "FILE", arguments.job.inputs, "A point file")->required();
    add_reading(info, arguments.job);

    CLI::App& convert =
        add_command(app, arguments, convert_command, "convert", "Write a point file in another format");
    add_path(convert, "IN", arguments.job.inputs, "A point file")->required();
    add_path(convert, "OUT", arguments.job.outputs, "Its extension picks the format")->required();
    add_reading(convert, arguments.job);
    add_writing(convert, arguments.job);

    add_simulate(app, arguments);
    CLI::App& devices = add_command(app, arguments, devices_command, "devices", "List the OpenCL devices");
    devices.add_flag("--check", arguments.check, "Run every kernel against a reference on the chosen device");
    devices.add_flag("--tune", arguments.tune,
                     "Time its settings, check the fastest, and keep them for later runs");

    try {
        std::vector<std::string> words = with_optional_values_joined({argv + 1, argv + argc});
        settle_bare_approximate(words);
        std::ranges::reverse(words);  // as CLI11 takes them
        app.parse(words);
        if (arguments.command) return {};
        std::cerr << app.help();
        return 2;
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    }
}

}  // namespace cli
