#include "knn_arguments.hpp"

#include "commands.hpp"

namespace cli {

void add_knn(CLI::App& app, Arguments& arguments) {
    using enum pointcl::SearchMethod;
    CLI::App& command =
        add_command(app, arguments, knn_command, "knn", "Find each point's k nearest neighbours");
    auto& files = arguments.knn_files;
    add_path(command, "IN", arguments.job.inputs, "A point file")->required();
    command.add_option("--queries", files.queries, "Search for these points instead of IN's own")
        ->type_name("FILE");
    add_k(command, arguments.knn.k);
    CLI::Option* radius =
        command.add_option("--radius", arguments.knn.radius, "Leave out neighbours farther than this");
    command.add_option("--indices", files.indices, "Write int32 [N, k]; -1 pads a short row")
        ->type_name("OUT.npy");
    command.add_option("--distances", files.distances, "Write float32 [N, k]; infinity pads a short row")
        ->type_name("OUT.npy");
    CLI::Option* method = add_choice(
        command, "--method", arguments.knn.method,
        {{"auto", automatic}, {"brute", brute}, {"partitioned", partitioned}, {"window", automatic}},
        "All are exact but window, which looks only along a Morton curve");
    CLI::Option* width = command.add_option("--window", "The points on the curve to look at; by default 4 k")
                             ->check(CLI::TypeValidator<std::size_t>("") & positive())
                             ->type_name("W");
    CLI::Option* shifted =
        command.add_flag("--shifted")->description("Look along a second, shifted curve too");
    CLI::Option* ball = command
                            .add_option("--ball", arguments.ball,
                                        "Instead, the k lowest rows within this radius, as in PointNet++")
                            ->check(not_negative())
                            ->type_name("R")
                            ->excludes(radius);
    command
        .add_option_function<std::vector<std::string>>(
            "--features",
            [&arguments](const std::vector<std::string>& names) {
                arguments.features = names;
                if (names.size() == 1 && names[0] == "all") arguments.features->clear();
            },
            "Search in the space of these fields, such as x,y,z,intensity, or of all")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("NAMES|all")
        ->excludes(ball);
    command.parse_complete_callback([&arguments, method, width, shifted] {
        if (method->empty() || method->as<std::string>() != "window") {
            if (width->empty() && shifted->empty()) return;
            throw CLI::ValidationError("--window and --shifted need --method window");
        }
        if (arguments.features) throw CLI::ValidationError("--features needs an exact --method");
        arguments.window = {.shifted = shifted->as<bool>()};
        if (!width->empty()) arguments.window->window = width->as<std::size_t>();
    });
    add_measuring(command, arguments.job);
}

void add_sample(CLI::App& app, Arguments& arguments) {
    using enum pointcl::survey::SampleMethod;
    CLI::App& command =
        add_command(app, arguments, sample_command, "sample", "Pick a given number of well-spread points");
    add_path(command, "IN", arguments.job.inputs, "A point file")->required();
    command.add_option("-n,--count", arguments.samples, "How many")->required()->check(positive());
    add_choice(command, "--method", arguments.sample.method,
               {{"farthest-point", farthest_point}, {"morton", morton}},
               "Each the farthest from those before it, or even steps along a Morton curve");
    add_paths(command, "-o,--output", arguments.job.outputs,
              "A point file, an .html page, or the bare points as .npy; may be repeated");
    command.add_option("--indices", arguments.sample.indices, "Write their rows in IN, as int32 [n]")
        ->type_name("OUT.npy");
    add_page(command, arguments.job);
    add_unit(command, arguments.job);
    add_reading(command, arguments.job);
    add_writing(command, arguments.job);
    add_temp_dir(command, arguments.job);
}

}  // namespace cli
