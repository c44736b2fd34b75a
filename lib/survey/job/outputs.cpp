#include "survey/job/outputs.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include <pointcl/mesh_file.hpp>

#include "core/fail.hpp"
#include "io/extension.hpp"
#include "io/field_key.hpp"
#include "io/format.hpp"

namespace pointcl::survey {
namespace {

constexpr int noise_class = 7;
constexpr const char* classification = "classification";

std::string title_of(Run& run) {
    if (!run.operation.title.empty()) return run.operation.title;
    const std::vector<Input*> targets = run.targets();
    const std::string first = targets.front()->path.filename().string();
    return targets.size() > 1 ? fmt::format("{} and {} more", first, targets.size() - 1) : first;
}

/// Says what the page's points hold. It comes before the first of them.
void describe_page(Run& run, const Columns& fields) {
    const Operation& operation = run.operation;
    SceneNotes& notes = run.page->notes;
    notes.units = run.units;
    if (operation.effect == Effect::classify_flagged) notes.colour_by = classification;
    if (operation.effect != Effect::add_fields) return;
    notes.colour_by = fields.back().name;
    if (operation.has_picture)
        notes.measures[notes.colour_by] = {operation.description, unit_of_results(run),
                                           operation.high_is_thin, operation.required, operation.diverging};
}

/// Beside an out_dir, the job's format is that folder's.
std::string format_for(const Job& job, const Path& path) {
    return job.out_dir.empty() || !path.has_extension() ? job.write.format : "";
}

bool drops_points(const Operation& operation) {
    return operation.effect == Effect::drop_flagged || operation.effect == Effect::keep_flagged;
}

bool is_table(const Operation& operation, const Path& path, const std::string& format) {
    return !operation.tables.empty() ||
           (io::extension_of(path, format) == ".npy" && !drops_points(operation));
}

void require_same_fields(const Input& one, const Input& other) {
    try {
        Cloud(one.layout).append(other.layout);
    } catch (const Error&) {
        fail(ErrorCode::invalid_data,
             "{} and {} have different fields, so they cannot share a point file; write "
             "each to a folder instead",
             one.path.string(), other.path.string());
    }
}

/// Flags are int32 in a .npy, as all labels are.
Field side_by_side(const Columns& fields) {
    if (fields[0].type == DataType::uint8) {
        const auto flags = fields[0].as<std::uint8_t>();
        return Field::from({}, std::vector<std::int32_t>(flags.begin(), flags.end()));
    }
    std::vector<float> values(fields[0].size() * fields.size());
    for (std::size_t column = 0; column < fields.size(); ++column) {
        const std::span<const float> own = fields[column].as<float>();
        for (std::size_t row = 0; row < own.size(); ++row) values[row * fields.size() + column] = own[row];
    }
    return Field::from({}, values, fields.size());
}

/// `class_of` gives a row's new class, or a negative number to keep the old one.
template <class ClassOf>
void classify(Cloud& batch, const ClassOf& class_of) {
    const auto old = std::ranges::find(batch.fields, classification,
                                       [](const Field& field) { return io::field_key(field.name); });
    std::vector<std::uint8_t> classes(batch.size(), 1);  // unclassified
    for (std::size_t row = 0; row < classes.size(); ++row) {
        const double value = old != batch.fields.end() ? old->value(row) : classes[row];
        const int wanted = class_of(row);
        if (wanted < 0 && (!(value >= 0 && value <= UINT8_MAX) || value != std::floor(value))) {
            fail(ErrorCode::invalid_data, "the field classification holds {}, which is no LAS class", value);
        }
        classes[row] = static_cast<std::uint8_t>(wanted < 0 ? value : wanted);
    }
    if (old != batch.fields.end()) old->name = classification;
    batch.set(Field::from(classification, classes));
}

bool fills_classification(const Operation& operation, const Field& result) {
    return operation.gives_classes && result.name == classification;
}

void apply(const Operation& operation, Cloud& batch, Columns fields) {
    const Effect effect = operation.effect;
    if (effect == Effect::add_fields) {
        for (Field& field : fields) {
            if (fills_classification(operation, field)) {
                classify(batch, [codes = field.as<std::int32_t>()](std::size_t row) { return codes[row]; });
            } else {
                batch.set(std::move(field));
            }
        }
        return;
    }
    const auto flags = fields[0].as<std::uint8_t>();
    if (effect == Effect::classify_flagged)
        return classify(batch, [&](std::size_t row) { return flags[row] ? noise_class : -1; });
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < flags.size(); ++row) {
        if ((flags[row] != 0) == (effect == Effect::keep_flagged)) rows.push_back(row);
    }
    batch = batch.select(rows);
}

void warn_of_lost_fields(Run& run, const Cloud& batch, const Columns& results) {
    if (run.operation.effect != Effect::add_fields) return;
    for (const Field& result : results) {
        const Field* old = batch.find(result.name);
        if (old && old->description != result.description && !fills_classification(run.operation, result))
            run.monitor.warn()(fmt::format("the result replaces the input's field '{}'", result.name));
    }
}

}  // namespace

Outputs::Outputs(Run& run, const std::vector<Input*>& inputs) : run_(run), is_for_one_input_(false) {
    if (run.has_failures()) return;
    std::uint64_t rows = 0;
    Extent extent;
    for (const Input* input : inputs) {
        rows += input->points;
        const Box& box = input->extent.box;
        if (input->extent.valid_points > 0) extent.add(PointView(std::array{box.min, box.max}));
    }
    open_all(rows, extent.box);
    if (!writers_.empty() && inputs.size() > 1) join_layouts(inputs);
}

Outputs::Outputs(Run& run, std::uint64_t rows, const Box& bounds) : run_(run), is_for_one_input_(false) {
    open_all(rows, bounds);
}

void Outputs::open_all(std::uint64_t rows, const Box& bounds) {
    const std::vector<std::size_t>& tables = run_.operation.tables;
    for (std::size_t i = 0; i < run_.job.outputs.size(); ++i) {
        const Path& path = run_.job.outputs[i];
        if (is_picture(path) || is_page(path)) continue;
        open(path, format_for(run_.job, path), tables.empty() ? std::nullopt : std::optional(tables[i]), rows,
             bounds);
    }
}

void Outputs::join_layouts(const std::vector<Input*>& inputs) {
    for (const Input* input : inputs) {
        require_same_fields(*inputs.front(), *input);
        if (input->is_empty) continue;
        const Cloud& layout = input->layout;
        if (!joined_) joined_ = layout;
        if (joined_->crs.wkt.empty() && !layout.crs.wkt.empty()) joined_->crs = layout.crs;
        if (!joined_->details) continue;
        if (auto wider = joined_->details->widened_for(layout.details.get()))
            joined_->details = std::move(wider);
    }
}

Outputs::Outputs(Run& run, const Input& input) : run_(run), is_for_one_input_(true) {
    if (input.output.empty()) return;
    guarded([&] { open(input.output, run.job.write.format, {}, input.points, input.extent.box); });
}

void Outputs::open(const Path& path, const std::string& format, std::optional<std::size_t> column,
                   std::uint64_t rows, const Box& bounds) {
    paths_.push_back(path);
    if (!is_table(run_.operation, path, format)) {
        io::WriteOptions options = run_.write_options();
        options.format = format;
        options.bounds = bounds;
        writers_.emplace_back(path, options);
        return;
    }
    const Columns layout = presented(run_, run_.operation.columns, {});
    const bool has_second_axis = column.has_value();
    if (run_.operation.last_stands_alone) column = layout.size() - 1;
    const Field values = column ? layout[*column] : side_by_side(layout);
    Shape shape{rows};
    if (has_second_axis || values.components > 1) shape.push_back(values.components);
    io::write_npy_header(tables_.emplace_back(Table{io::OutputFile(path), column}).file, values.type, shape);
}

void Outputs::guarded(const std::function<void()>& write) {
    try {
        run_.monitor.timed("write", write);
    } catch (const Error& error) {
        if (!is_for_one_input_ || error.code() == ErrorCode::cancelled) throw;
        throw BadInput(error);
    }
}

void Outputs::add_results(const Columns& fields) {
    for (Table& table : tables_) {
        const bool as_it_is = table.column || (fields.size() == 1 && fields[0].type == DataType::float32);
        guarded([&] {
            as_it_is ? table.file.append(fields[table.column.value_or(0)].bytes)
                     : table.file.append(side_by_side(fields).bytes);
        });
    }
}

void Outputs::add_points(Cloud& batch) {
    if (joined_) batch.crs = joined_->crs, batch.details = joined_->details;
    for (io::Writer& writer : writers_) guarded([&] { writer.write(batch); });
}

void Outputs::commit() {
    run_.monitor.advance();
    for (io::Writer& writer : writers_) guarded([&] { writer.commit(); });
    for (Table& table : tables_) guarded([&] { table.file.commit(); });
    run_.report.outputs.insert(run_.report.outputs.end(), paths_.begin(), paths_.end());
}

void write_batch(Run& run, Cloud& batch, Columns fields, std::initializer_list<Outputs*> files) {
    for (Outputs* outputs : files) outputs->add_results(fields);
    if (!run.needs_fields()) return;
    warn_of_lost_fields(run, batch, fields);
    if (run.page) describe_page(run, fields);
    apply(run.operation, batch, std::move(fields));
    add_to_page(run, batch);
    for (Outputs* outputs : files) outputs->add_points(batch);  // joining changes the CRS
}

bool check_outputs(Run& run) {
    std::set<Path> places, without_points;
    bool needs_fields = false;
    const auto check = [&](const Path& path, const std::string& format) {
        if (!places.insert(place_of(path)).second) {
            fail(ErrorCode::invalid_argument, "two results would go to {}", path.string());
        }
        if (is_picture(path) && !run.operation.has_picture) {
            fail(ErrorCode::invalid_argument, "{}: this result has no picture", path.string());
        }
        if (is_picture(path) || is_page(path) || is_table(run.operation, path, format)) {
            needs_fields |= is_page(path);
            without_points.insert(place_of(path));
            std::ignore = io::OutputFile(path);
        } else {
            io::check_writable(path, {.format = format});
            needs_fields = true;
        }
    };
    for (const Path& path : run.job.outputs) check(path, format_for(run.job, path));
    for (const Input* input : run.targets()) {
        if (is_picture(input->output) || is_page(input->output))
            fail(ErrorCode::invalid_argument,
                 "a folder gets point files; name a picture or a page as an output");
        try {
            if (!input->output.empty()) check(input->output, run.job.write.format);
        } catch (const Error& error) {
            if (error.code() != ErrorCode::invalid_argument) throw;
            fail(error.code(),
                 "{} (the folder's files get their input's name, and its format unless one is named)",
                 error.what());
        }
    }
    for (const Input& input : run.inputs) {
        if (without_points.contains(place_of(input.path))) refuse_bare_result_in(input.path);
        if (places.contains(place_of(input.path))) io::check_replaceable(input.path, run.job.read.format);
    }
    return needs_fields;
}

Columns presented(const Run& run, Columns columns, const Moments& moments) {
    if (run.operation.present) columns = run.operation.present(columns, moments);
    if (!run.job.field.empty()) columns.back().name = run.job.field;
    return columns;
}

std::string unit_of_results(const Run& run) {
    return fmt::format(fmt::runtime(run.operation.unit), run.units.metres ? "m" : "unit");
}

PictureOptions picture_options(Run& run) {
    PictureOptions options = run.job.picture;
    options.title = title_of(run);
    options.quantity = run.operation.description;
    options.unit = unit_of_results(run);
    options.high_is_thin = run.operation.high_is_thin;
    options.diverging = run.operation.diverging;
    options.units = run.units;
    return options;
}

void add_to_page(Run& run, const Cloud& batch) {
    if (!run.page) return;
    run.monitor.timed("page", [&] { run.page->add(batch); });
    if (run.job.inputs.size() <= 1) run.page->require_fields();
}

void write_pages(Run& run) {
    if (!run.page) return;
    run.page->notes.title = title_of(run);
    run.page->notes.palette = run.job.picture.palette;
    run.page->notes.scanner = run.job.picture.scanner;
    const std::string html = run.monitor.timed("page", [&] { return run.page->html(run.monitor.warn()); });
    run.monitor.advance();
    for (const Path& path : page_paths(run.job)) {
        run.monitor.timed("write", [&] { write_text(path, html); });
        run.report.outputs.push_back(path);
    }
}

}  // namespace pointcl::survey
