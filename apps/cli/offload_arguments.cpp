#include "offload_arguments.hpp"

#include "commands.hpp"
#include "options.hpp"

namespace cli {
namespace {

constexpr const char* model_help =
    "A sparse segmenter's file, or street for the built-in model of cars and people";

void add_detector(CLI::App& command, pointcl::offload::DetectorOptions& options, const std::string& group,
                  CLI::Option* model) {
    const auto add = [&](const char* flag, auto& value, const char* help) {
        return command.add_option(flag, value, help)->group(group)->needs(model);
    };
    add("--classes", options.classes, "Those that get boxes; by default all but background, ground and other")
        ->delimiter(',')
        ->allow_extra_args(false);
    add("--min-score", options.min_score, "Of a box")->capture_default_str();
    add("--min-voxels", options.min_voxels, "Of a box")->check(not_negative())->capture_default_str();
    add("--gap", options.gap, "Voxels this near are one object")->capture_default_str();
}

void add_serve(CLI::App& app, Arguments& arguments) {
    CLI::App& command =
        add_command(app, arguments, serve_command, "serve", "Find objects in the frames that clients stream");
    auto& options = arguments.offload.server;
    CLI::Option* model =
        command.add_option("MODEL", arguments.offload.model, model_help)->required()->type_name("");
    command
        .add_option("--host", options.host,
                    "The address to listen on; any but loopback needs --key and --allow")
        ->capture_default_str();
    command.add_option("--port", options.port, "0 takes any that is free")->capture_default_str();
    command.add_option("--key", options.key, "The server's .key file, from pointcl keys")->type_name("FILE");
    add_paths(command, "--allow", options.allow,
              "The .pub file of a client, or of several joined; may be repeated");
    command.add_option("--max-clients", options.max_clients, "At once")
        ->check(positive())
        ->capture_default_str();
    add_detector(command, options.detector, "Detector", model);
    command
        .add_option("--candidate-score", options.detector.candidate_score,
                    "The probability that makes a region of interest")
        ->capture_default_str()
        ->group("Detector");
}

void add_techniques(CLI::App& command, pointcl::offload::ClientOptions& options) {
    const auto add = [&](const char* flag, auto& value, const char* help) {
        return command.add_option(flag, value, help)->group("Techniques");
    };
    const auto add_switch = [&](const char* flag, const char* help, const std::function<void()>& turn_off) {
        return command.add_flag_callback(flag, turn_off, help)->group("Techniques");
    };
    add_switch("--no-roi", "Send all of a frame at the fine step", [&] { options.roi = false; });
    CLI::Option* whole = add_switch("--no-slicing", "Send frames whole", [&] { options.slices = 1; });
    add_switch("--no-tracking", "Give the last answer's boxes where they were",
               [&] { options.tracking = false; });
    add_switch("--no-adaptive", "Send every frame that the link has room for",
               [&] { options.adaptive = false; });
    add("--slices", options.slices, "Of a frame")->capture_default_str()->excludes(whole);
    add("--fine-step", options.fine_step, "In regions of interest; coordinates are off by at most half of it")
        ->capture_default_str();
    add("--coarse-step", options.coarse_step, "Elsewhere; by default the model's voxel size")
        ->check(positive());
    add("--min-motion", options.min_motion, "A frame is sent once the scene has moved this far,")
        ->capture_default_str();
    add("--min-new-blocks", options.min_new_blocks, "or this many blocks have changed")
        ->check(not_negative())
        ->capture_default_str();
}

void add_stream(CLI::App& app, Arguments& arguments) {
    CLI::App& command = add_command(app, arguments, stream_command, "stream",
                                    "Send frames to pointcl serve, and give the boxes of each at once");
    OffloadArguments& offload = arguments.offload;
    auto& options = offload.client;
    command
        .add_option("FRAMES", arguments.job.inputs,
                    "A folder of point files, the files, or - for .npy arrays on standard input")
        ->required()
        ->type_name("");
    add_paths(command, "-o,--output", arguments.job.outputs,
              "A .jsonl file with a line for each frame, or an .html replay; may be repeated. By default the "
              "lines go to standard output");
    command
        .add_option("--max-points", arguments.job.page.max_points, "Of all the frames in a replay together")
        ->check(positive())
        ->capture_default_str();
    command.add_option("--server", options.server, "HOST or HOST:PORT")->capture_default_str();
    command.add_option("--key", options.key, "The client's .key file, from pointcl keys")->type_name("FILE");
    command.add_option("--server-key", options.server_key, "The server's .pub file")->type_name("FILE");
    command
        .add_option("--rate", offload.rate,
                    "Frames a second; by default 10 from files, and as they come from standard input")
        ->check(positive())
        ->check(CLI::Range(0.001, 1000.0));
    command
        .add_option("--wait", offload.wait, "The most seconds to wait for the server before the first frame")
        ->check(not_negative())
        ->capture_default_str();
    command
        .add_option("--timeout", options.timeout, "Boxes are stale once the server is this many seconds late")
        ->capture_default_str();
    add_techniques(command, options);

    command.add_option("--link-rate", options.link_rate, "Emulate a link of this many Mbit/s")
        ->check(positive())
        ->group("Measuring");
    command.add_option("--link-delay", options.link_delay, "and of this many seconds each way")
        ->group("Measuring");
    CLI::Option* truth =
        command
            .add_option(
                "--truth", offload.model,
                "Score the boxes against what this model finds in the raw frames, here and beforehand")
            ->type_name("MODEL")
            ->group("Measuring");
    add_detector(command, offload.server.detector, "Measuring", truth);
    add_unit(command, arguments.job);
    add_reading(command, arguments.job);
}

}  // namespace

void add_offloading(CLI::App& app, Arguments& arguments) {
    add_serve(app, arguments);
    add_stream(app, arguments);
    CLI::App& keys = add_command(app, arguments, keys_command, "keys", "Make a key for serve or stream");
    add_path(keys, "NAME", arguments.job.outputs,
             "Writes the secret NAME.key, and NAME.pub for the other end")
        ->required();
}

}  // namespace cli
