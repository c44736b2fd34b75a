#include "sdf_arguments.hpp"

#include <algorithm>
#include <charconv>

#include "commands.hpp"

namespace cli {
namespace {

using pointcl::SdfOptions;
using pointcl::survey::SdfJobOptions;

struct FurtherResult {
    const char* flag;
    bool SdfOptions::*is_asked;
    Path SdfJobOptions::*file;
    const char* help;
};

constexpr std::array<FurtherResult, 4> further_results{
    {{"--gradients", &SdfOptions::gradients, &SdfJobOptions::gradients,
      "The direction in which the distance grows, as float32"},
     {"--closest-points", &SdfOptions::closest_points, &SdfJobOptions::closest_points,
      "The nearest point of the surface, as float64"},
     {"--triangles", &SdfOptions::triangles, &SdfJobOptions::triangles,
      "The nearest triangle of the nearest mesh, from 0, as int32"},
     {"--objects", &SdfOptions::objects, &SdfJobOptions::objects, "The nearest mesh, from 0, as int32"}}};

template <class Number>
std::optional<Number> number_in(std::string_view word) {
    Number number{};
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
    return error == std::errc{} && end == word.data() + word.size() ? std::optional(number) : std::nullopt;
}

std::array<std::size_t, 3> parse_shape(const std::string& text) {
    const std::vector<std::string> words = CLI::detail::split(text, ',');
    if (words.size() != 1 && words.size() != 3) throw CLI::ValidationError("--grid takes N, or NX NY NZ");
    std::array<std::size_t, 3> shape{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::string& word = words[axis % words.size()];
        shape[axis] = number_in<std::size_t>(word).value_or(0);
        if (shape[axis] == 0) throw CLI::ValidationError("--grid", word + " is not a number of samples");
    }
    return shape;
}

pointcl::survey::Slice parse_slice(const std::string& text) {
    const std::size_t axis = std::string_view("xyz").find(text.empty() ? ' ' : text[0]);
    const bool has_position = text.size() > 2 && (text[1] == ',' || text[1] == '=');
    const std::optional<double> position = has_position ? number_in<double>(text.substr(2)) : std::nullopt;
    if (axis > 2 || (text.size() > 1 && !position))
        throw CLI::ValidationError("--slice takes x, y or z, and may take a position");
    return {axis, position};
}

void add_meshes(CLI::App& command, SdfJobOptions& options) {
    const CLI::Option* meshes =
        command.add_option("MESH", "OBJ, STL, PLY, OFF or another mesh file; several make a scene")
            ->required()
            ->expected(-1)
            ->allow_extra_args()
            ->take_all()
            ->type_name("FILE");
    const CLI::Option* poses =
        command
            .add_option("--pose", "Moves a mesh: give one for each, in their order; none leaves it in place")
            ->take_all()
            ->type_name("FILE");
    command.add_flag("--convex-hull", options.convex_hull, "Take each mesh's convex hull in its place");
    command.parse_complete_callback([&options, meshes, poses] {
        if (!poses->empty() && poses->count() != meshes->count()) {
            throw CLI::ValidationError("--pose",
                                       "give it once for each mesh, or not at all; '--pose none' "
                                       "leaves a mesh in place");
        }
        for (std::size_t i = 0; i < meshes->count(); ++i) {
            const bool is_moved = !poses->empty() && poses->results()[i] != "none";
            options.meshes.push_back({meshes->results()[i], is_moved ? poses->results()[i] : ""});
        }
    });
}

/// Returns the option of the grid.
CLI::Option* add_samples(CLI::App& command, Arguments& arguments) {
    SdfJobOptions& options = arguments.sdf;
    CLI::Option* grid =
        command
            .add_option_function<std::string>(
                "--grid", [&options](const std::string& text) { options.grid = parse_shape(text); },
                "Samples on each axis, both bounds included")
            ->option_text("N | NX NY NZ");
    command
        .add_option_function<std::array<double, 6>>(
            "--bounds",
            [&options](const std::array<double, 6>& box) {
                options.bounds = {{box[0], box[1], box[2]}, {box[3], box[4], box[5]}};
            },
            "By default the meshes' box, and a tenth of its longest side all around")
        ->delimiter(',')
        ->needs(grid)
        ->option_text("X0 Y0 Z0 X1 Y1 Z1");
    add_path(command, "--points", arguments.job.inputs, "Measure at the points of this file instead")
        ->excludes(grid);
    return grid;
}

void add_measure(CLI::App& command, SdfOptions& options) {
    using enum pointcl::SdfMethod;
    using enum pointcl::SdfSign;
    add_choice(command, "--sign", options.sign, {{"solid", solid}, {"sheet", sheet}, {"none", none}},
               "Negative inside a solid, behind an open sheet such as terrain, or nowhere");
    command.add_option("--band", options.band, "Cut distances off at plus and minus this, which saves time")
        ->check(positive());
    add_choice(command, "--method", options.method,
               {{"auto", automatic},
                {"tree", tree},
                {"convex", convex},
                {"vertex-naive", vertex_naive},
                {"vertex-climb", vertex_climb}},
               "The first three are exact; the others give the unsigned distance to a vertex");
    command.add_flag_callback(
        "--no-warm-start", [&options] { options.warm_start = false; },
        "Start each climb afresh, not where its neighbour's ended");
}

void add_further_results(CLI::App& command, SdfJobOptions& options) {
    for (const FurtherResult& result : further_results) {
        command.add_flag(result.flag)
            ->description(result.help)
            ->each([&options, &result](const std::string& value) {
                options.sdf.*result.is_asked = true;
                if (value != "true") options.*result.file = value;  // CLI11's value for a bare flag
            })
            ->group(
                "Further results (fields of the outputs; with a name, as in --gradients G.npy, also that "
                "file)");
    }
}

}  // namespace

void add_sdf(CLI::App& app, Arguments& arguments) {
    CLI::App& command = add_command(app, arguments, sdf_command, "sdf",
                                    "Measure the signed distance to meshes, on a grid or at a scan's points");
    add_meshes(command, arguments.sdf);
    CLI::Option* grid = add_samples(command, arguments);
    add_paths(command, "-o,--output", arguments.job.outputs,
              "The bare values as .npy, a grid as .vti, a point file with the new field, an .html page, or a "
              ".png slice or map; may be repeated");
    command.add_option("--field", arguments.job.field, "The new field's name");
    add_measure(command, arguments.sdf.sdf);
    add_further_results(command, arguments.sdf);
    add_picture(command, arguments.job);
    command.get_option("--projection")->excludes(grid);
    command
        .add_option_function<std::string>(
            "--slice", [&arguments](const std::string& text) { arguments.sdf.slice = parse_slice(text); },
            "The plane that a grid's .png shows; by default the middle of z")
        ->needs(grid)
        ->option_text("x|y|z [POSITION]")
        ->group("Pages and pictures");
    add_unit(command, arguments.job);
    add_reading(command, arguments.job);
    add_writing(command, arguments.job);
    add_temp_dir(command, arguments.job);
}

std::vector<std::string> with_optional_values_joined(const std::vector<std::string>& words) {
    if (words.empty() || words.front() != "sdf") return words;
    std::vector<std::string> joined;
    for (const std::string& word : words) {
        const std::string last = joined.empty() ? "" : joined.back();
        const bool is_further = std::ranges::count(further_results, last, &FurtherResult::flag) > 0;
        const bool takes_numbers = last.starts_with("--grid=") || last.starts_with("--slice=");
        if (last == "--grid" || last == "--slice" ||
            (is_further && CLI::detail::to_lower(word).ends_with(".npy"))) {
            joined.back() += '=' + word;
        } else if (takes_numbers && number_in<double>(word)) {
            joined.back() += ',' + word;
        } else {
            joined.push_back(word);
        }
    }
    return joined;
}

}  // namespace cli
