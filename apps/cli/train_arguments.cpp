#include "train_arguments.hpp"

#include <charconv>

#include "commands.hpp"

namespace cli {
namespace {

namespace survey = pointcl::survey;

/// "5" or "3-5". False if it is neither.
bool add_codes(const std::string& word, std::vector<int>& codes) {
    const char* end = word.data() + word.size();
    int first = 0;
    std::from_chars_result read = std::from_chars(word.data(), end, first);
    int last = first;
    if (read.ec == std::errc{} && read.ptr != end && *read.ptr == '-')
        read = std::from_chars(read.ptr + 1, end, last);
    constexpr std::int64_t longest_range = 1 << 16;
    if (read.ec != std::errc{} || read.ptr != end || last < first || last >= first + longest_range)
        return false;
    for (std::int64_t code = first; code <= last; ++code) codes.push_back(static_cast<int>(code));
    return true;
}

survey::LabelClass parse_class(const std::string& text) {
    const std::size_t equals = text.rfind('=');
    const auto refusal = [&] {
        return CLI::ValidationError("--class", "'" + text +
                                                   "' is not a name and its codes, such as ground=2 or "
                                                   "vegetation=3-5; name the inputs before this option");
    };
    if (equals == std::string::npos || equals == 0) throw refusal();
    survey::LabelClass found{CLI::detail::trim_copy(text.substr(0, equals))};
    for (const std::string& word : CLI::detail::split(text.substr(equals + 1), ',')) {
        if (!add_codes(CLI::detail::trim_copy(word), found.codes)) throw refusal();
    }
    return found;
}

void add_learning(CLI::App& command, survey::TrainOptions& options) {
    const std::string group = "Learning";
    command
        .add_option("--network", options.notation,
                    "Such as 32C2-MP3/2-64C2-output or unet:16-32-64; by default one that suits the data")
        ->group(group);
    command
        .add_flag_callback(
            "--no-batch-norm", [&options] { options.batch_norm = false; }, "A classifier without batch norms")
        ->group(group);
    command.add_option("--epochs", options.epochs, "Passes over the data")->check(positive())->group(group);
    command.add_option("--batch", options.batch, "The most samples in a step")
        ->check(positive())
        ->group(group);
    command.add_option("--learning-rate", options.learning_rate, "The schedule's highest")
        ->check(positive())
        ->group(group);
    command.add_option("--weight-decay", options.weight_decay, "AdamW's")
        ->check(not_negative())
        ->group(group);
    command.add_option("--seed", options.seed, "Of the first weights, the order and the augmentation")
        ->check(not_negative())
        ->capture_default_str()
        ->group(group);
    command
        .add_option("--checkpoint-seconds", options.checkpoint_seconds,
                    "From one checkpoint to the next; 0 writes one at each step")
        ->check(not_negative())
        ->capture_default_str()
        ->group(group);
}

void add_classifier(CLI::App& command, survey::ClassifierOptions& options) {
    using pointcl::Lattice, pointcl::Rotation, pointcl::SparseSource;
    const std::string group = "Classifiers";
    add_choice(command, "--source", options.source,
               {{"auto", std::nullopt},
                {"shape", SparseSource::shape},
                {"strokes", SparseSource::strokes},
                {"frames", SparseSource::frames}},
               "What the files hold")
        ->group(group);
    add_choice(command, "--lattice", options.lattice,
               {{"cubic", Lattice::cubic},
                {"tetrahedral", Lattice::tetrahedral},
                {"square", Lattice::cubic},
                {"triangular", Lattice::tetrahedral}},
               "The last two are flat: a drawing without its time, or a shape from above")
        ->each(
            [&options](const std::string& name) { options.flat = name == "square" || name == "triangular"; })
        ->group(group);
    command.add_option("--scale", options.scale, "A shape or a drawing is this many sites across")
        ->check(positive())
        ->group(group);
    command
        .add_option("--size", options.size, "Of the input's grid, or of each axis; by default the network's")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(positive())
        ->group(group);
    add_choice(command, "--rotation", options.rotation,
               {{"auto", std::nullopt},
                {"any", Rotation::any},
                {"y", Rotation::about_y},
                {"z", Rotation::about_z},
                {"none", Rotation::none}},
               "Turn samples at random: in any way, about one axis, or not; auto turns shapes alone")
        ->group(group);
    command
        .add_option("--threshold", options.threshold,
                    "A change between frames counts above this share of full brightness")
        ->capture_default_str()
        ->group(group);
    command.add_option("--folds", options.folds, "How often each held-out sample is seen")
        ->check(positive())
        ->capture_default_str()
        ->group(group);
    command
        .add_flag("--validate", options.validate,
                  "Hold out --test-share of the training files, and leave the test folders unread")
        ->excludes("--test")
        ->group(group);
}

void add_segmenter(CLI::App& command, survey::SegmenterOptions& options) {
    const std::string group = "Segmenters";
    command
        .add_option("--labels", options.labels, "The field of true classes; by default one with a usual name")
        ->group(group);
    command
        .add_option_function<std::vector<std::string>>(
            "--class",
            [&options](const std::vector<std::string>& words) {
                for (const std::string& word : words) options.classes.push_back(parse_class(word));
            },
            "Such as ground=2 vegetation=5,3-4; the model writes a class's first code. By default a class "
            "for "
            "each value")
        ->type_name("NAME=CODES")
        ->group(group);
    command.add_option("--voxel-size", options.voxel_size, "In metres; by default from the points' spacing")
        ->check(positive())
        ->group(group);
    command.add_option("--features", options.features, "What the network sees of each voxel")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->group(group);
}

void add_speed(CLI::App& command, pointcl::NetworkOptions& options) {
    using pointcl::ConvolutionMethod, pointcl::GemmBackend;
    add_choice(command, "--convolution", options.convolution,
               {{"auto", ConvolutionMethod::automatic},
                {"gathered", ConvolutionMethod::gathered},
                {"fused", ConvolutionMethod::fused}},
               "The paper's matrix Q, or one kernel that skips empty taps")
        ->group("Speed");
    add_choice(
        command, "--gemm", options.backend,
        {{"auto", GemmBackend::automatic}, {"tiled", GemmBackend::tiled}, {"clblast", GemmBackend::clblast}},
        "What multiplies the matrices")
        ->group("Speed");
}

}  // namespace

void add_train(CLI::App& app, Arguments& arguments) {
    CLI::App& command = add_command(app, arguments, train_command, "train",
                                    "Train a sparse classifier of shapes, or a segmenter of scans");
    survey::TrainOptions& options = arguments.train;
    command
        .add_option("IN", arguments.job.inputs, "A folder with a folder for each class, or labelled scans")
        ->required()
        ->type_name("PATH");
    add_path(command, "-o,--output", arguments.job.outputs, "The .safetensors model");
    add_paths(command, "--test", options.test,
              "Held-out inputs of the same kind; may be repeated. By default the folders named test")
        ->type_name("PATH");
    command.add_option("--test-share", options.test_share, "Of the inputs, held out if nothing else is")
        ->capture_default_str();
    command.add_flag("--summary", options.summary, "Show each layer's active sites and operations, and stop");
    command.add_flag("--redo", arguments.job.redo, "Start afresh, whatever checkpoint there is");
    add_learning(command, options);
    add_classifier(command, options.classifier);
    add_segmenter(command, options.segmenter);
    add_speed(command, options.network);
    add_unit(command, arguments.job);
    add_reading(command, arguments.job);
    add_temp_dir(command, arguments.job);
}

}  // namespace cli
