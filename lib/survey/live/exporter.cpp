#include "survey/live/exporter.hpp"

#include "core/fail.hpp"
#include "io/extension.hpp"
#include "io/format.hpp"
#include "survey/job/input.hpp"
#include "survey/job/paths.hpp"

namespace pointcl::survey::live {
namespace {

enum class Kind { values, page, map, points };

Kind kind_of(const Path& path, const Job& job) {
    if (is_page(path)) return Kind::page;
    if (is_picture(path)) return Kind::map;
    return io::extension_of(path, job.write.format) == ".npy" ? Kind::values : Kind::points;
}

/// The fields come from the scan's file, which must still be the one that was merged.
template <class Work>
void with_file_of(const Scan& scan, const Work& work) {
    const auto require_unchanged = [&] {
        if (ScanFiles::of(scan.path) != scan.taken)
            fail(ErrorCode::cancelled, "{} has changed", scan.told.name);
    };
    try {
        work();
    } catch (const Error&) {
        require_unchanged();
        throw;
    }
    require_unchanged();
}

bool has_twin(const Cloud& cloud, const Field& field) {
    const Field* twin = cloud.find(field.name);
    return twin && twin->type == field.type && twin->components == field.components &&
           twin->scale == field.scale && twin->offset == field.offset;
}

void move_into_place(Cloud& batch, const Scan& scan) {
    if (scan.pose == Pose{}) return;
    const PointView lengths = batch.points().scaled(scan.units.scale);
    for (std::size_t row = 0; row < batch.size(); ++row) {
        const Vector3 moved = scan.pose.apply(lengths[row]);
        std::ranges::copy(coordinates_of(moved, scan.units.scale), &batch.xyz[3 * row]);
    }
}

void conform(Cloud& batch, const Cloud& layout) {
    std::vector<Field> fields;
    fields.reserve(layout.fields.size() + 1);
    for (const Field& wanted : layout.fields) {
        const auto own = std::ranges::find(batch.fields, wanted.name, &Field::name);
        if (own != batch.fields.end()) fields.push_back(std::exchange(*own, {}));
    }
    batch.fields = std::move(fields);
    batch.crs = layout.crs;
    batch.details = layout.details;
}

}  // namespace

Exporter::Exporter(const Job& job, const Roster& roster, Presenter& presenter)
    : job_(job), roster_(roster), presenter_(presenter) {
    for (const Path& path : job.outputs) {
        if (path == "-")
            fail(ErrorCode::invalid_argument, "watch: an output must be a file, as it is written again");
        if (kind_of(path, job) == Kind::points) {
            io::check_writable(path, job.write);
        } else {
            std::ignore = io::OutputFile(path);
        }
    }
}

void Exporter::write(const std::string& regions, const std::string& verdict, const Progress& progress) const {
    for (const Path& path : job_.outputs) {
        report(progress, "write", 0);
        switch (kind_of(path, job_)) {
            case Kind::values:
                write_values(path);
                break;
            case Kind::page:
                write_text(path, viewer_html(presenter_.scene(regions, verdict)));
                break;
            case Kind::map:
                write_map(path);
                break;
            case Kind::points:
                write_points(path, progress);
                break;
        }
    }
}

/// For each scan's id, in the order of its file.
std::vector<std::vector<float>> Exporter::densities() const {
    std::vector<std::vector<float>> values;
    for (const Scan& scan : roster_.scans) {
        values.resize(std::max<std::size_t>(values.size(), scan.id + 1));
        values[scan.id].assign(scan.points, NAN);
    }
    visit_leaves(roster_.site.tree(), all_space, [&](const Node& leaf) {
        for (const SitePoint& point : leaf.points) values[point.scan][point.row] = point.density;
    });
    return values;
}

void Exporter::write_values(const Path& path) const {
    const auto values = densities();
    std::size_t rows = 0;
    for (const Scan& scan : roster_.scans) rows += scan.points;
    io::OutputFile file(path);
    io::write_npy_header(file, DataType::float32, Shape{rows});
    for (const Scan& scan : roster_.scans) file.append(std::as_bytes(std::span(values[scan.id])));
    file.commit();
}

void Exporter::write_map(const Path& path) const {
    PictureOptions options = job_.picture;
    options.title = presenter_.title();
    options.quantity = presenter_.density().label;
    options.unit = presenter_.density().unit;
    options.units = roster_.units();
    const Cloud shown = presenter_.shown().cloud;
    write_picture(path, shown.points(), shown.fields[0].as<float>(), options);
}

/// The fields that all scans have, and the details of their format if they still apply.
Cloud Exporter::shared_layout(const Path& path) const {
    std::optional<Cloud> shared;
    bool is_uniform = true, is_moved = false;
    for (const Scan& scan : roster_.scans) {
        if (scan.points == 0) continue;
        Cloud own;
        with_file_of(scan,
                     [&] { own = io::Reader(scan.path, roster_.read_options(true)).read(1).select({}); });
        std::erase_if(own.fields, [](const Field& field) { return field.name == "density"; });
        if (!shared) shared = own;
        is_uniform &=
            std::erase_if(shared->fields, [&](const Field& field) { return !has_twin(own, field); }) == 0 &&
            shared->fields.size() == own.fields.size();
        is_moved |= scan.pose != Pose{};
        if (auto wider = shared->details ? shared->details->widened_for(own.details.get()) : nullptr)
            shared->details = std::move(wider);
    }
    Cloud layout = shared.value_or(Cloud{});
    layout.crs = roster_.crs();
    if (!is_uniform || is_moved) layout.details.reset();
    if (!is_uniform && job_.warn) job_.warn(path.string() + ": it gets only the fields that all scans have");
    return layout;
}

void Exporter::write_points(const Path& path, const Progress& progress) const {
    const auto values = densities();
    const Cloud layout = shared_layout(path);
    io::WriteOptions options = job_.write;
    options.warn = job_.warn;
    options.progress = progress;
    options.memory_limit = job_.memory_limit / 16;
    options.bounds = roster_.box();
    io::Writer writer(path, options);
    const auto write = [&](Cloud& batch, std::span<const float> own) {
        conform(batch, layout);
        Field density = Field::from("density", own);
        density.description = presenter_.density().label;
        batch.set(std::move(density));
        writer.write(batch);
    };
    const std::size_t batch_bytes = job_.memory_limit ? job_.memory_limit / 32 : 32 << 20;
    bool is_empty = true;
    for (const Scan& scan : roster_.scans) {
        if (scan.points == 0) continue;
        is_empty = false;
        with_file_of(scan, [&] {
            io::Reader reader(scan.path, roster_.read_options(true));
            for (std::span left(values[scan.id]); !left.empty();) {
                Cloud batch = reader.read(std::min(left.size(), batch_bytes / point_bytes(layout) + 1));
                if (batch.size() == 0) fail(ErrorCode::io, "{} has lost points", scan.told.name);
                move_into_place(batch, scan);
                write(batch, left.first(batch.size()));
                left = left.subspan(batch.size());
            }
        });
    }
    if (Cloud none; is_empty) write(none, {});
    writer.commit();
}

}  // namespace pointcl::survey::live
