#include "options.hpp"

#include <charconv>
#include <cmath>

namespace cli {
namespace {

using pointcl::survey::Job;

/// "0,1" names two devices. A comma before a space belongs to a name.
void add_devices(std::vector<std::string>& devices, const std::string& list) {
    devices.emplace_back();
    for (std::size_t i = 0; i < list.size(); ++i) {
        if (list[i] == ',' && list[i + 1] != ' ') {
            devices.emplace_back();
        } else {
            devices.back() += list[i];
        }
    }
}

/// CLI::AsSizeValue alone takes no "1.5G".
std::string size_in_bytes(const std::string& text) {
    double count = 0;
    const char* suffix = std::from_chars(text.data(), text.data() + text.size(), count).ptr;
    std::string unit = std::string("1") + suffix;
    const bool has_unit = CLI::AsSizeValue(false)(unit).empty();
    const double bytes = has_unit ? count * std::stod(unit) : 0;
    if (!(bytes >= 1 && bytes < 0x1p63))
        throw CLI::ValidationError("'" + text + "' is not a size such as 512M or 1.5G");
    return std::to_string(static_cast<std::uint64_t>(bytes));
}

/// NaN passes CLI11's ranges.
bool is_number(const std::string& text) {
    return !std::isnan(std::strtod(text.c_str(), nullptr));
}

}  // namespace

CLI::Validator positive() {
    return {[](std::string& text) {
                return is_number(text) && CLI::PositiveNumber(text).empty()
                           ? ""
                           : text + " is not a number above 0";
            },
            ""};
}

CLI::Validator not_negative() {
    return {[](std::string& text) {
                return is_number(text) && CLI::NonNegativeNumber(text).empty()
                           ? ""
                           : text + " is not a number from 0 up";
            },
            ""};
}

CLI::Option* add_path(CLI::App& command, const std::string& flag, std::vector<Path>& paths,
                      const std::string& help) {
    return command
        .add_option_function<std::string>(
            flag, [&paths](const std::string& path) { paths.emplace_back(path); }, help)
        ->type_name("FILE");
}

CLI::Option* add_paths(CLI::App& command, const std::string& flag, std::vector<Path>& paths,
                       const std::string& help) {
    return command.add_option(flag, paths, help)->allow_extra_args(false)->type_name("FILE");
}

CLI::App& add_command(CLI::App& app, Arguments& arguments, void (*run)(Run&), const std::string& name,
                      const std::string& help) {
    CLI::App& command = *app.add_subcommand(name, help);
    command.callback([&arguments, run] { arguments.command = run; });
    const std::string group = "General";
    command.add_flag("--json", arguments.json, "Print one JSON object in place of the summary")->group(group);
    command.add_flag("-q,--quiet", arguments.quiet, "Print no summary, progress or warnings")->group(group);
    command
        .add_option("--device",
                    "gpu, cpu, pocl, an index or part of a name (or set POINTCL_DEVICE); several, as in "
                    "0,1, share the work")
        ->each([&arguments](const std::string& list) { add_devices(arguments.job.devices, list); })
        ->take_all()
        ->type_name("TEXT")
        ->group(group);
    command
        .add_option("--memory-limit", arguments.job.memory_limit, "For the whole process, such as 512M or 2G")
        ->transform(size_in_bytes)
        ->type_name("SIZE")
        ->group(group);
    return command;
}

CLI::Option* add_position(CLI::App& command, const std::string& flag,
                          std::optional<pointcl::Vector3>& position, const std::string& help) {
    return command
        .add_option_function<pointcl::Vector3>(
            flag, [&position](const pointcl::Vector3& point) { position = point; }, help)
        ->delimiter(',')
        ->type_name("X Y Z");
}

CLI::Option* add_k(CLI::App& command, int& k) {
    return command.add_option("-k", k, "Neighbours of each point")
        ->check(CLI::Range(1, pointcl::max_k))
        ->capture_default_str();
}

void add_method(CLI::App& command, pointcl::SearchMethod& method) {
    using enum pointcl::SearchMethod;
    add_choice(command, "--method", method,
               {{"auto", automatic}, {"brute", brute}, {"partitioned", partitioned}}, "All are exact");
}

void add_reading(CLI::App& command, Job& job) {
    command
        .add_option("--input-format", job.read.format,
                    "An extension in place of the name's, as for - (standard input)")
        ->group("Files");
    command
        .add_option("--columns", job.read.columns,
                    "Names for the columns of text, .npy or .bin, such as _,x,y,z,intensity")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->group("Files");
}

void add_writing(CLI::App& command, Job& job) {
    command
        .add_option("--output-format", job.write.format,
                    "An extension for --out-dir, or in place of the name's, as for - (standard output)")
        ->group("Files");
    command.add_flag("--ascii", job.write.ascii, "Write PLY and PCD as text")->group("Files");
}

void add_unit(CLI::App& command, Job& job) {
    command
        .add_option(
            "--unit", job.unit,
            "The coordinates' unit, in place of the file's: m, cm, mm, ft, us-ft, or two such as m,ft")
        ->group("Files");
}

void add_temp_dir(CLI::App& command, Job& job) {
    command
        .add_option("--temp-dir", job.temp_dir,
                    "For what does not fit in memory; by default TMPDIR or /var/tmp")
        ->type_name("DIR")
        ->group("General");
}

void add_measuring(CLI::App& command, Job& job) {
    add_unit(command, job);
    add_reading(command, job);
    add_temp_dir(command, job);
    command
        .add_option("--tile-points", job.tile_points,
                    "Work in tiles of about this many points, even if all would fit")
        ->check(positive())
        ->group("General");
}

void add_inputs(CLI::App& command, Job& job) {
    command.add_option("IN", job.inputs, "Point files; several are one survey")
        ->required()
        ->type_name("FILE");
}

void add_survey(CLI::App& command, Job& job, const std::string& output_help) {
    add_inputs(command, job);
    add_paths(command, "-o,--output", job.outputs, output_help + "; may be repeated");
    command
        .add_option("--out-dir", job.out_dir,
                    "Write each input here under its own name, unless that is done already")
        ->type_name("DIR");
    add_paths(command, "--only", job.only,
              "Compute this input alone, with the others as neighbours; may be repeated");
    command.add_flag("--redo", job.redo, "Skip nothing in --out-dir");
    add_measuring(command, job);
    add_writing(command, job);
}

void add_palette(CLI::App& command, Job& job) {
    using enum pointcl::survey::Palette;
    add_choice(command, "--palette", job.picture.palette,
               {{"red-green", red_green}, {"colour-blind", colour_blind}}, "The colours")
        ->group("Pages and pictures");
}

void add_page(CLI::App& command, Job& job) {
    add_palette(command, job);
    add_position(command, "--scanner", job.picture.scanner,
                 "Where the scanner stood, in the file's coordinates")
        ->group("Pages and pictures");
    command.add_option("--max-points", job.page.max_points, "A page of a larger cloud is thinned evenly")
        ->check(positive())
        ->capture_default_str()
        ->group("Pages and pictures");
    command
        .add_option("--fields", job.page.fields,
                    "The input's fields that a page holds; by default all that fit")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->group("Pages and pictures");
}

void add_picture(CLI::App& command, Job& job) {
    using enum pointcl::survey::Projection;
    add_page(command, job);
    add_choice(command, "--projection", job.picture.projection,
               {{"top", top}, {"front", front}, {"side", side}, {"panorama", panorama}},
               "What a .png shows; a panorama needs --scanner")
        ->group("Pages and pictures");
    command.add_option("--picture-size", job.picture.size, "Pixels along the map's longer side")
        ->check(CLI::Range(400, 8000))
        ->capture_default_str()
        ->group("Pages and pictures");
}

}  // namespace cli
