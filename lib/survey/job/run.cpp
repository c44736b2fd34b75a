#include "survey/job/run.hpp"

#include <algorithm>
#include <numeric>
#include <random>
#include <set>

#include "core/fail.hpp"
#include "survey/job/outputs.hpp"
#include "survey/job/stamp.hpp"
#include "survey/picture/options.hpp"

namespace pointcl::survey {
namespace {

namespace fs = std::filesystem;

std::uintmax_t bytes_on_disk(const Job& job) {
    std::uintmax_t total = 0;
    for (const Path& path : job.inputs) {
        std::error_code error;
        const std::uintmax_t bytes = file_size(path, error);
        if (!error) total += bytes;
    }
    return total;
}

void ask_about(const Operation& operation, const Context& context, const PointView& points) {
    answer(operation, context, {points, operation.is_self() ? std::nullopt : std::optional(points)}, false);
}

/// Loads the kernels, which can take seconds, while the files are read.
void warm_up(const Operation& operation, const Context& context) {
    std::minstd_rand random;
    std::vector<float> xyz(3 * 5000);
    for (float& coordinate : xyz) coordinate = static_cast<float>(random() % 1000);
    try {
        ask_about(operation, context, PointView(xyz));
    } catch (const Error&) {
        // Ignored: if it matters, the real points will meet it too.
    }
}

/// Many files go one by one, so that their reading and writing overlap and a kill loses little.
bool may_run_whole(Run& run) {
    constexpr std::uintmax_t small_survey = 64 << 20;
    const Job& job = run.job;
    if (run.operation.cell_work) return false;
    if (job.tile_points > 0 || job.devices.size() > 1 || !job.only.empty()) return false;
    if (job.out_dir.empty()) return true;
    const auto is_stamped = [&](const Input* input) { return may_skip(run) && stamped_box(*input); };
    return std::ranges::none_of(run.targets(), is_stamped) &&
           (job.inputs.size() == 1 || bytes_on_disk(job) <= small_survey);
}

}  // namespace

Run::Run(const Job& given_job, const Operation& given_operation)
    : job(given_job),
      operation(given_operation),
      memory(job, operation, !picture_paths(job).empty(), !page_paths(job).empty()),
      monitor(job),
      scratch(job.temp_dir) {
    io::resolve_units({}, {}, job.unit);
    if (job.picture.scanner &&
        !std::isfinite(std::reduce(job.picture.scanner->begin(), job.picture.scanner->end())))
        fail(ErrorCode::invalid_argument, "the scanner's position must be finite");
    if (!picture_paths(job).empty()) check_picture_options(job.picture);
    add_inputs();
    if (!job.out_dir.empty()) plan_out_dir();
    needs_fields_ = check_outputs(*this);
    if (!page_paths(job).empty()) page.emplace(job.page, memory.gathered_bytes());
    contexts_ = std::async(std::launch::async, [this] {
        try {
            return open_devices();
        } catch (...) {
            monitor.stop(std::current_exception());  // rather than after a long read
            throw;
        }
    });
}

Run::~Run() {
    monitor.stop({});
}

void Run::add_inputs() {
    if (job.inputs.empty() && operation.needs_inputs) fail(ErrorCode::invalid_argument, "no input is named");
    if (!job.boxes.empty() && job.boxes.size() != job.inputs.size())
        fail(ErrorCode::invalid_argument, "{} boxes are given for {} inputs", job.boxes.size(),
             job.inputs.size());
    std::map<Path, Input*> by_place;
    for (const Path& path : job.inputs) {
        Input& input = inputs.emplace_back();
        input.is_target = job.only.empty();
        input.is_searched = operation.is_self();
        input.path = path;
        if (!by_place.emplace(place_of(path), &input).second) {
            fail(ErrorCode::invalid_argument, "{} is named as an input twice", path.string());
        }
    }
    for (const Path& path : job.only) {
        const auto has_name = [&](const Input& input) { return input.path.filename() == path; };
        if (const auto found = by_place.find(place_of(path)); found != by_place.end()) {
            found->second->is_target = true;
        } else if (std::ranges::count_if(inputs, has_name) == 1) {
            std::ranges::find_if(inputs, has_name)->is_target = true;
        } else {
            fail(ErrorCode::invalid_argument, "{} is to be computed alone, but is not one of the inputs",
                 path.string());
        }
    }
    for (const Path& path : operation.references) {
        inputs.emplace_back().path = path;
        inputs.back().is_searched = true;
    }
    for (std::size_t number = 0; number < inputs.size(); ++number) inputs[number].number = number;
    if (std::ranges::count(inputs, "-", &Input::path) > 1) {
        fail(ErrorCode::invalid_argument, "standard input can be read only once");
    }
}

void Run::plan_out_dir() {
    std::set<Path> names;  // of all inputs, since other runs compute those that this one does not
    for (std::size_t number = 0; number < job.inputs.size(); ++number) {
        Input& input = inputs[number];
        if (input.path == "-") fail(ErrorCode::invalid_argument, "standard input has no name for a folder");
        input.output = job.out_dir / input.path.filename();
        if (!job.write.format.empty()) input.output.replace_extension(job.write.format);
        if (!names.insert(input.output).second)
            fail(ErrorCode::invalid_argument, "two results would go to {}", input.output.string());
    }
    if (operation.effect == Effect::drop_flagged && job.inputs.size() > 1 && replaces_inputs()) {
        fail(ErrorCode::invalid_argument,
             "{}: removing outliers from a survey's own files could not be resumed, since each file needs "
             "its neighbours as they were; name another folder",
             job.out_dir.string());
    }
    std::error_code error;
    fs::create_directories(job.out_dir, error);
    if (error) fail(ErrorCode::io, "{}: cannot make this folder: {}", job.out_dir.string(), error.message());
}

std::vector<Context> Run::open_devices() {
    std::vector<Context> opened;
    if (!operation.needs_device) return opened;
    opened.reserve(job.devices.size());
    const ContextOptions options{.memory_budget = memory.device_bytes(), .progress = monitor.progress()};
    for (const std::string& selector : job.devices) opened.emplace_back(find_device(selector), options);
    if (opened.empty()) opened.emplace_back(options);
    if (!operation.needs_index) return opened;
    ask_about(operation, opened.front(), {});  // refuses bad options
    constexpr std::uintmax_t slow_to_read = 1 << 20;
    if (bytes_on_disk(job) > slow_to_read) warm_up(operation, opened.front());
    return opened;
}

io::ReadOptions Run::read_options(bool with_fields) {
    io::ReadOptions options = job.read;
    options.coordinates_only = !with_fields;
    options.warn = monitor.warn();
    options.progress = monitor.progress();
    options.memory_limit = memory.reader_bytes();
    return options;
}

io::WriteOptions Run::write_options() {
    io::WriteOptions options = job.write;
    options.warn = monitor.warn();
    options.progress = monitor.progress();
    options.memory_limit = memory.writer_bytes();
    return options;
}

bool Run::replaces_inputs() const {
    return std::ranges::any_of(inputs, [](const Input& input) {
        return !input.output.empty() && place_of(input.output) == place_of(input.path);
    });
}

std::vector<Input*> Run::targets() {
    std::vector<Input*> found;
    for (Input& input : inputs) {
        if (input.is_target && !input.failed) found.push_back(&input);
    }
    return found;
}

void Run::attempt(Input& input, const std::function<void()>& work) {
    if (input.number >= job.inputs.size()) return work();  // every result depends on a reference
    if (!input.failed && !tolerate(work)) input.failed = true;
}

bool Run::tolerate(const std::function<void()>& work) {
    try {
        work();
        return true;
    } catch (const BadInput& error) {
        if (job.out_dir.empty()) throw;
        const std::scoped_lock lock(mutex_);
        if (std::ranges::count(report.failures, error.what()) == 0)
            report.failures.emplace_back(error.what());
        return false;
    }
}

bool Run::has_failures() {
    const std::scoped_lock lock(mutex_);
    return !report.failures.empty();
}

void Run::agree_on_units() {
    // Whether coordinates are degrees is judged when they have all been read.
    const auto units_of = [&](const Input& input) {
        return io::resolve_units(input.layout.crs, {}, job.unit);
    };
    units = io::resolve_units({}, {}, job.unit);
    const Input* first = nullptr;
    for (const Input& input : inputs) {
        // A file in degrees will be refused alone, or its CRS is wrong. Neither says what the others are in.
        if (input.failed || input.is_empty || input.layout.crs.geographic) continue;
        // Bare queries or references, such as a text file's, are in the other side's coordinates.
        if (!operation.is_self() && !units_of(input).metres) continue;
        if (!first) first = &input;
        if (units_of(input).scale != units_of(*first).scale) {
            fail(ErrorCode::invalid_data,
                 "{} and {} have different units; if they really have the same, name it",
                 first->path.string(), input.path.string());
        }
        const std::string &own = input.layout.crs.name, &other = first->layout.crs.name;
        if (own != other && !own.empty() && !other.empty()) {
            monitor.warn()(
                fmt::format("the inputs name different coordinate systems, {} and {}; their coordinates "
                            "are used as they are",
                            other, own));
        }
        units = {units_of(input).scale, units.metres || units_of(input).metres};
    }
}

void Run::check_coordinates(const Input& input) {
    const auto named = [&](std::string_view text) {
        return fmt::format("{}: {}", input.path.string(), text);
    };
    try {
        io::resolve_units(input.layout.crs, input.extent.box, job.unit,
                          [&](const std::string& message) { monitor.warn()(named(message)); });
    } catch (const Error& error) {
        throw BadInput(Error(error.code(), named(error.what())));
    }
}

void Run::count(const Input& input) {
    report.points += input.points;
    report.valid_points += input.extent.valid_points;
}

Crs Run::crs() const {
    for (const Input& input : inputs) {
        if (!input.failed && !input.layout.crs.name.empty()) return input.layout.crs;
    }
    return {};
}

Report Run::finish() {
    for (const Context& context : contexts()) {
        report.devices.push_back(context.device().name());
        for (const StageTime& time : context.timings()) monitor.book(time);
    }
    report.tiles.resize(report.devices.size());
    report.timings = monitor.timings();
    if (!operation.columns.empty()) report.field = presented(*this, operation.columns, {}).back().name;
    report.description = operation.description;
    report.value_unit = unit_of_results(*this);
    report.metres = units.metres;
    return std::move(report);
}

void keep_streams(Run& run, bool with_fields) {
    for (Input& input : run.inputs) {
        if (!input.is_stream()) continue;
        const io::ReadOptions options = run.read_options(with_fields || run.needs_fields());
        run.attempt(input, [&] {
            run.monitor.timed("read",
                              [&] { input.keep_stream(options, run.scratch, run.memory.batch_bytes() / 2); });
        });
    }
}

Report run_job(const Job& job, const Operation& operation) {
    Run run(job, operation);
    run.monitor.supervise([&] {
        keep_streams(run, operation.cell_work != nullptr);
        if (!may_run_whole(run) || !run_whole(run)) run_in_tiles(run);
        if (operation.conclude) operation.conclude(run);
        if (!run.has_failures()) write_pages(run);
    });
    return run.finish();
}

}  // namespace pointcl::survey
