// The public jobs, each as an Operation.

#include <algorithm>
#include <cmath>
#include <numbers>

#include <fmt/ranges.h>

#include "core/fail.hpp"
#include "io/extension.hpp"
#include "spatial/density.hpp"
#include "survey/job/run.hpp"
#include "survey/regions/shape.hpp"

namespace pointcl::survey {
namespace {

using Arrays = std::vector<Array>;

/// The search itself refuses a k that is out of range.
Operation nearest(int k, std::string signature) {
    return {.signature = std::move(signature), .k = static_cast<std::size_t>(std::clamp(k, 1, max_k))};
}

void describe(Operation& operation, const std::string& field, const std::string& description,
              std::string unit) {
    operation.columns.push_back({.name = field, .description = description});
    operation.description = description;
    operation.unit = std::move(unit);
    operation.has_picture = true;
}

Field flags(const std::string& name, const std::string& description, std::vector<std::byte> values = {}) {
    return {name, DataType::uint8, 1, std::move(values), description};
}

Report run_outliers(const Job& job, Operation operation, OutlierAction action) {
    operation.signature += fmt::format(" {}", static_cast<int>(action));
    operation.description = "Outliers";
    if (action == OutlierAction::classify) operation.effect = Effect::classify_flagged;
    if (action == OutlierAction::remove) operation.effect = Effect::drop_flagged;
    return run_job(job, operation);
}

/// PCL looks for normal_x; readers of PLY look for nx.
std::string normal_prefix(const Job& job) {
    const auto is_pcd = [](const Path& path) { return io::extension_of(path) == ".pcd"; };
    const bool to_pcd = job.write.format.empty()
                            ? std::ranges::any_of(job.out_dir.empty() ? job.outputs : job.inputs, is_pcd)
                            : io::extension_of({}, job.write.format) == ".pcd";
    return to_pcd ? "normal_" : "n";
}

}  // namespace

Operation density_operation(const DensityOptions& options) {
    const double radius = options.radius.value_or(0);
    const std::string reach =
        options.radius ? fmt::format("r = {:.4g}", radius) : fmt::format("k = {}", options.k);
    const auto measure = static_cast<std::size_t>(measure_of(options));
    Operation operation =
        nearest(options.k, fmt::format("density {} {} {} {}", options.k, radius, measure, options.distinct));
    constexpr std::array<std::array<const char*, 3>, 4> names{
        {{"density", "Density", "1/{}"},
         {"spacing", "Spacing", "{}"},
         {"surface_density", "Surface density", "points/{}²"},
         {"volume_density", "Volume density", "points/{}³"}}};
    const auto [field, title, unit] = names.at(measure);
    describe(operation, field, fmt::format("{} ({})", title, reach), unit);
    operation.high_is_thin = measure_of(options) == DensityMeasure::spacing;
    operation.distinct = options.distinct;
    operation.counts_duplicates = true;
    operation.search = [options](const Index& index, const Question&) {
        return Arrays{pointcl::density(index, options)};
    };
    if (options.radius) {
        operation.scope = Scope::ball;
        operation.length = radius;
        const double disc = std::numbers::pi * radius * radius;
        const auto factor = static_cast<float>(
            measure_of(options) == DensityMeasure::surface ? 1 / disc : 0.75 / disc / radius);
        operation.of_count = [factor](std::int64_t count) { return static_cast<float>(count) * factor; };
    }
    return operation;
}

Report density(const Job& job, const DensityOptions& options) {
    return run_job(job, density_operation(options));
}

Report normals(const Job& job, const NormalOptions& options) {
    Operation operation =
        nearest(options.k, fmt::format("normals {} {} {}", options.k, options.viewpoint.has_value(),
                                       options.viewpoint.value_or(Vector3{})));
    operation.columns.push_back({.components = 3});
    describe(operation, "curvature", fmt::format("Curvature (k = {})", options.k), "");
    operation.high_is_thin = true;
    operation.search = [&](const Index& index, const Question& question) {
        NormalOptions scaled = options;
        if (scaled.viewpoint)
            scaled.viewpoint = PointView(options.viewpoint->data(), 1).scaled(question.scale)[0];
        const Normals found = pointcl::normals(index, scaled);
        return Arrays{found.directions(), found.curvatures()};
    };
    operation.present = [prefix = normal_prefix(job)](const Columns& columns, const Moments&) {
        Columns fields;
        for (std::size_t axis = 0; axis < 3; ++axis)
            fields.emplace_back(component_of(columns[0], axis, prefix + "xyz"[axis])).description =
                "Surface normal";
        fields.push_back(columns[1]);
        return fields;
    };
    return run_job(job, operation);
}

Report statistical_outliers(const Job& job, const StatisticalOutlierOptions& options, OutlierAction action) {
    if (!job.only.empty()) {
        fail(ErrorCode::invalid_argument,
             "statistical outliers depend on the whole survey, so no file can be "
             "computed alone; outliers by radius can");
    }
    Operation operation = nearest(options.k, fmt::format("statistical {} {}", options.k, options.multiplier));
    operation.columns.emplace_back();
    operation.needs_moments = true;
    operation.search = [&](const Index& index, const Question&) {
        if (index.valid_points() <= operation.k)
            pointcl::statistical_outliers(index, options);  // for its errors
        return Arrays{pointcl::density(index, {options.k, DensityMeasure::spacing})};
    };
    operation.present = [&](const Columns& columns, const Moments& all) {
        const double deviation = std::sqrt(all.squares / std::max(1.0, all.count - 1));
        constexpr double rounding = 1e-4;  // so that equal spacings have no outliers
        const double threshold = all.mean + std::max(options.multiplier * deviation, rounding * all.mean);
        std::vector<std::byte> marks;
        marks.reserve(columns[0].size());
        for (const float spacing : columns[0].as<float>())
            marks.push_back(static_cast<std::byte>(spacing > threshold));
        return Columns{flags("outlier", "1 for a statistical outlier", std::move(marks))};
    };
    return run_outliers(job, operation, action);
}

Report radius_outliers(const Job& job, const RadiusOutlierOptions& options, OutlierAction action) {
    return run_outliers(
        job,
        {.signature = fmt::format("radius {} {}", options.radius, options.min_neighbors),
         .scope = Scope::ball,
         .length = options.radius,
         .columns = {flags("outlier", "1 for too few neighbours")},
         .search = [&](const Index& index,
                       const Question&) { return Arrays{pointcl::radius_outliers(index, options)}; },
         .of_count = [&](std::int64_t count) { return count <= options.min_neighbors; },
         .zero_is_final = true},
        action);
}

Report nearest_distances(const Job& job, const std::vector<Path>& references) {
    if (references.empty()) fail(ErrorCode::invalid_argument, "nearest_distances: no reference is named");
    Operation operation = nearest(1, "distance");
    operation.references = references;
    describe(operation, "distance", "Distance to the reference", "{}");
    operation.high_is_thin = true;
    operation.search = [](const Index& index, const Question& question) {
        return Arrays{pointcl::nearest_distances(index, *question.queries)};
    };
    return run_job(job, operation);
}

Report voxel_thin(const Job& job, double voxel_size, const ThinOptions& options) {
    const Path& regions = options.regions;
    Operation operation{.signature = fmt::format("thin {}", voxel_size),
                        .scope = Scope::voxel,
                        .length = voxel_size,
                        .columns = {flags("kept", "")},
                        .zero_is_final = true,
                        .effect = Effect::keep_flagged,
                        .description = "Kept points"};
    if (regions.empty()) return run_job(job, operation);
    PlacedRegions relevant(regions);
    operation.signature += regions_json(relevant.regions(), {}) + relevant.named_crs();
    bool is_any_inside = false;
    operation.revise = [&](Run& run, const PointView& points, Columns& kept) {
        if (points.size() == 0) return;
        relevant.place(run.crs(), points);
        for (std::size_t row = 0; row < points.size(); ++row) {
            const Vector3 point = points[row];
            if (relevant.holds(point) && std::isfinite(point[2]))
                kept[0].bytes[row] = std::byte{1}, is_any_inside = true;
        }
    };
    Report report = run_job(job, operation);
    if (!is_any_inside && report.points > 0 && report.skipped.empty() && job.only.empty() && job.warn)
        job.warn(regions.string() + ": no point lies in a region; are they in the scan's coordinates?");
    return report;
}

}  // namespace pointcl::survey
