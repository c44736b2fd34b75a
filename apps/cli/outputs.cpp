#include "outputs.hpp"

#include <algorithm>

namespace cli {

namespace io = pointcl::io;

Outputs::Outputs(Run& run) : run_(run) {
    const Arguments& arguments = run.arguments;
    for (const Path& path : arguments.outputs) {
        const std::string format = format_of(path, format_of(path) == "png" ? "" : arguments.write.format);
        outputs_.push_back({path, format == "png"   ? Kind::picture
                                  : format == "npy" ? Kind::values
                                                    : Kind::points});
    }
    for (std::size_t scan = 0; scan < arguments.inputs.size() && !arguments.out_dir.empty(); ++scan) {
        std::filesystem::create_directories(arguments.out_dir);
        Path path = arguments.out_dir / arguments.inputs[scan].filename();
        if (!arguments.write.format.empty()) path.replace_extension(arguments.write.format);
        if (std::ranges::count(outputs_, path, &Output::path) > 0)
            usage_error(fmt::format("two results would go to {}", path.string()));
        outputs_.push_back({path, Kind::points, scan});
    }
    for (const Output& output : outputs_) {
        if (output.kind == Kind::points) {
            io::check_writable(output.path, arguments.write);
        } else {
            std::ignore = io::OutputFile(output.path);
        }
    }
}

bool Outputs::need_fields() const {
    return std::ranges::count(outputs_, Kind::points, &Output::kind) > 0;
}

void Outputs::write(std::vector<Scan>& scans, const pointcl::PointView& points,
                    const std::vector<float>& values, const Quantity& quantity) {
    std::span<const float> rest = values;
    for (Scan& scan : scans) {
        if (!need_fields()) break;
        auto field =
            pointcl::Field::from(run_.arguments.field.empty() ? quantity.field : run_.arguments.field,
                                 rest.first(scan.cloud.size()));
        field.description = quantity.description;
        scan.cloud.set(std::move(field));
        rest = rest.subspan(scan.cloud.size());
    }

    pointcl::survey::PictureOptions picture = run_.arguments.picture;
    picture.title = scans.front().path.filename().string() +
                    (scans.size() > 1 ? fmt::format(" and {} more", scans.size() - 1) : "");
    picture.quantity = quantity.description;
    picture.unit = quantity.unit;
    picture.high_is_thin = quantity.high_is_thin;
    picture.units = scans.front().units;

    run_.json["outputs"] = Json::array();
    for (const Output& output : outputs_) {
        run_.timed(output.kind == Kind::picture ? "picture" : "write", [&] {
            if (output.kind == Kind::points) write_points(output, scans);
            if (output.kind == Kind::values) write_npy(io::OutputFile(output.path), values, {values.size()});
            if (output.kind == Kind::picture) write_picture(output.path, points, values, picture);
        });
        run_.json["outputs"].push_back(output.path.string());
        run_.say("wrote", "{}", output.path.string());
    }
}

void Outputs::write_points(const Output& output, const std::vector<Scan>& scans) {
    const auto chosen = output.only_scan ? std::span(scans).subspan(*output.only_scan, 1) : std::span(scans);
    pointcl::Extent extent;
    for (const Scan& scan : chosen) {
        if (scan.extent.valid_points > 0)
            extent.add(pointcl::PointView(std::array{scan.extent.box.min, scan.extent.box.max}));
    }
    io::WriteOptions options = run_.write_options();
    options.bounds = extent.box;
    io::Writer writer(output.path, options);
    for (const Scan& scan : chosen) writer.write(scan.cloud);
    writer.commit();
}

}  // namespace cli
