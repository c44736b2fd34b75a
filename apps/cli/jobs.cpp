// The commands that run a survey job and report on it.

#include "commands.hpp"
#include "job_report.hpp"

namespace cli {
namespace {

namespace survey = pointcl::survey;

void report_share(Run& run, const char* name, std::uint64_t count, const survey::Report& report) {
    run.json[name] = count;
    run.say(
        name, "{} ({:.3g} %)", grouped(count),
        100 * static_cast<double>(count) / static_cast<double>(std::max<std::uint64_t>(1, report.points)));
}

survey::Report find_neighbors(const survey::Job& job, const Arguments& arguments) {
    const survey::KnnFiles& files = arguments.knn_files;
    const pointcl::KnnOptions& options = arguments.knn;
    if (arguments.features) return survey::feature_knn(job, files, *arguments.features, options);
    if (arguments.ball)
        return survey::ball_query(job, files, {*arguments.ball, options.k, options.method}, arguments.window);
    if (arguments.window) return survey::window_knn(job, files, *arguments.window, options);
    return survey::knn(job, files, options);
}

}  // namespace

void density_command(Run& run) {
    const pointcl::DensityOptions& options = run.arguments.density;
    const survey::Report report = survey::density(run.job(), options);
    report_points(run, report);
    run.json["duplicates"] = report.duplicates;
    run.say("duplicates", "{}", grouped(report.duplicates));
    run.json[options.radius ? "radius" : "k"] = options.radius ? Json(*options.radius) : Json(options.k);
    report_values(run, report);
    if (report.infinite > 0) {
        run.say("infinite", "{} points coincide with all their neighbours; see --distinct",
                grouped(report.infinite));
    }
    report_work(run, report);
}

void view_command(Run& run) {
    const survey::Report report = survey::view(run.job());
    report_points(run, report);
    report_work(run, report);
}

void knn_command(Run& run) {
    const survey::Report report = find_neighbors(run.job(), run.arguments);
    report_points(run, report);
    run.json["k"] = run.arguments.knn.k;
    run.json["exact"] = !run.arguments.window;
    run.say("neighbours", "{} for each{}", run.arguments.knn.k, run.arguments.window ? ", approximate" : "");
    report_work(run, report);
}

void sample_command(Run& run) {
    const survey::Report report = survey::sample(run.job(), run.arguments.samples, run.arguments.sample);
    report_points(run, report);
    report_share(run, "kept", report.kept, report);
    report_work(run, report);
}

void normals_command(Run& run) {
    const survey::Report report = survey::normals(run.job(), run.arguments.normals);
    report_points(run, report);
    run.json["k"] = run.arguments.normals.k;
    report_values(run, report);
    report_work(run, report);
}

void outliers_command(Run& run) {
    const Arguments& arguments = run.arguments;
    const survey::Report report =
        arguments.by_radius
            ? survey::radius_outliers(run.job(), arguments.sparse, arguments.outlier_action)
            : survey::statistical_outliers(run.job(), arguments.statistical, arguments.outlier_action);
    report_points(run, report);
    report_share(run, "outliers", report.outliers, report);
    report_work(run, report);
}

void distance_command(Run& run) {
    const survey::Report report = survey::nearest_distances(run.job(), run.arguments.references);
    report_points(run, report);
    report_values(run, report);
    if (report.infinite > 0) run.warn()("the reference has no valid point, so the distances are infinite");
    report_work(run, report);
}

void thin_command(Run& run) {
    const survey::Report report =
        survey::voxel_thin(run.job(), run.arguments.voxel_size, {run.arguments.regions});
    report_points(run, report);
    report_share(run, "kept", report.kept, report);
    report_work(run, report);
}

}  // namespace cli
