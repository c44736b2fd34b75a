#include "infer_arguments.hpp"

#include "commands.hpp"
#include "options.hpp"

namespace cli {
namespace {

void add_network(CLI::App& command, InferArguments& infer) {
    using enum pointcl::GemmBackend;
    const std::string group = "Speed";
    command
        .add_option_function<std::string>(
            "--approximate",
            [&infer](const std::string& list) { infer.approximations = list.empty() ? "edgepc" : list; },
            "Use EdgePC's shortcuts: as in its paper, by a list such as 1:sample+window=64,2:window, or none "
            "with exact")
        ->expected(0, 1)
        ->option_text("[LIST]")
        ->group(group);
    add_choice(command, "--gemm", infer.options.network.backend,
               {{"auto", automatic}, {"tiled", tiled}, {"clblast", clblast}}, "What multiplies the matrices")
        ->group(group);
    add_method(command, infer.options.network.method);
    command.get_option("--method")->group(group);
    command.add_flag("--profile", infer.profile, "Show the time in each part of the network")->group(group);
}

void add_preparation(CLI::App& command, pointcl::survey::InferJobOptions& options) {
    const auto add_size = [&](const char* flag, auto& value, const char* help) {
        return command.add_option(flag, value, help)->check(positive())->group("Passes");
    };
    add_size("--points", options.points, "In one pass; by default the model's");
    add_size("--block-size", options.block_size, "The side of a block in metres; by default the model's");
    add_size("--block-stride", options.block_stride, "From one block to the next; less gives more votes");
    add_size("--votes", options.votes,
             "How often the points are drawn afresh; by default once, and 12 times for a sparse classifier");
    command
        .add_option("--max-passes", options.max_passes,
                    "For a dense block or shape, whose other points take the nearest label; by default 4, "
                    "and 0 for no limit")
        ->check(not_negative())
        ->group("Passes");
    command
        .add_option("--axes", options.axes,
                    "The input's that become the network's; x,-z,y turns y up to z up")
        ->capture_default_str()
        ->group("Passes");
}

}  // namespace

void add_infer(CLI::App& app, Arguments& arguments) {
    CLI::App& command =
        add_command(app, arguments, infer_command, "infer", "Label a scan or a shape with a trained network");
    InferArguments& infer = arguments.infer;
    command
        .add_option(
            "MODEL", infer.model,
            "A .safetensors file, or airborne for the built-in model of ground, vegetation and buildings")
        ->required()
        ->type_name("FILE");
    add_survey(command, arguments.job,
               "A point file with the new fields, an .html page, or the bare labels as .npy");
    command.get_option("IN")->description(
        "A point file or a mesh; a sparse segmenter takes several as one survey");
    command.add_option("--category", infer.options.category, "The kind of shape, for a part segmenter");
    command.add_option("--labels", infer.options.labels,
                       "The field of true classes to score against; by default label or classification");
    command.add_option("--field", arguments.job.field,
                       "The name of the field of predictions; with airborne, by default classification");
    command
        .add_option("--keep", infer.options.keep,
                    "Classes that stay as they are in the classification, such as 7,9,18")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("CODES");
    command.add_option("--top", infer.top, "How many of a classifier's classes are shown")
        ->check(positive())
        ->capture_default_str();
    CLI::Option* raw = command.add_flag("--raw", infer.raw,
                                        "Feed a .npy array to the network as it is, and write its output");
    add_preparation(command, infer.options);
    add_network(command, infer);
    add_page(command, arguments.job);
    for (const char* flag : {"--labels", "--field", "--keep", "--top", "--points", "--block-size",
                             "--block-stride", "--votes", "--max-passes", "--axes", "--unit", "--columns"})
        command.get_option(flag)->excludes(raw);
}

void settle_bare_approximate(std::vector<std::string>& words) {
    for (std::size_t i = 1; i < words.size(); ++i) {
        const bool is_file = words[i] == "-" || words[i].find_first_of("./") != std::string::npos;
        if (words[i - 1] == "--approximate" && is_file) words[i - 1] += "=edgepc";
    }
}

}  // namespace cli
