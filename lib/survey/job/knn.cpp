#include "survey/job/knn.hpp"

#include <numeric>

#include <pointcl/morton_order.hpp>

#include "core/boxes.hpp"
#include "core/fail.hpp"
#include "io/extension.hpp"
#include "survey/job/hold.hpp"
#include "survey/job/outputs.hpp"
#include "survey/job/precision.hpp"

namespace pointcl::survey {
namespace {

using Arrays = std::vector<Array>;

/// Runs a search of the points about the queries, which are the same batch unless a file gives others.
Report run_search(const NeighborJob& task, std::size_t search_bytes,
                  const std::function<Arrays(const Context&, const Batch&, const Batch&)>& search) {
    return run_untiled(task.job, task.operation, [&](Run& run) {
        const std::vector<Cloud> clouds = hold_inputs(run, false, [&](const Cloud& cloud) {
            return point_bytes(cloud) + search_bytes + 2 * run.operation.row_bytes();
        });
        for (const Input& input : run.inputs) run.check_coordinates(input);
        run.agree_on_units();
        const Context& context = run.contexts().front();
        const PointView queries = clouds.front().points().scaled(run.units.scale);
        const Batch points(Points(context, clouds.back().points().scaled(run.units.scale)));
        const Vector3& origin = points.points().origin();
        const Arrays tables =
            search(context, points, clouds.size() == 1 ? points : Batch(Points(context, queries, origin)));

        std::vector<float> reach;
        if (tables.size() > 1 && may_be_too_wide(scaled(run.inputs.front().extent.box, run.units.scale))) {
            const std::vector<float> distances = tables[1].download<float>();
            for (std::size_t row = 1; row <= queries.size(); ++row)
                reach.push_back(distances[row * run.operation.k - 1]);
        }
        if ((tables.size() == 1 || !reach.empty()) && is_too_wide(run.operation, queries, reach, origin)) {
            run.monitor.warn()(fmt::format(
                "the points lie so far apart that rounding blurs this {}; cut the cloud into parts",
                run.operation.description));
        }
        write_neighbors(run, tables);
    });
}

/// Checks a window against the job, and gives its width.
std::size_t checked_width(const WindowOptions& window, const KnnFiles& files, std::size_t k) {
    if (!files.queries.empty()) {
        fail(ErrorCode::invalid_argument,
             "a window lies around one of the cloud's own points, so it takes no queries; use an exact "
             "method");
    }
    const std::size_t width = window.window.value_or(4 * k);
    if (width < k)
        fail(ErrorCode::invalid_argument, "a window of {} cannot hold k = {} neighbours", width, k);
    return width;
}

/// On the device, for each point, at the peak of a sort.
std::size_t order_bytes(const WindowOptions& window) {
    return window.shifted ? 96 : 64;
}

}  // namespace

NeighborJob::NeighborJob(const Job& given, const KnnFiles& files, std::string description, int k, int most)
    : job(given) {
    if (job.inputs.size() != 1 || !job.outputs.empty() || !job.out_dir.empty() || !job.only.empty()) {
        fail(ErrorCode::invalid_argument, "knn: the job must have one input, and no outputs of its own");
    }
    if (k < 1 || k > most)
        fail(ErrorCode::invalid_argument, "{}: k must be from 1 to {}, not {}", description, most, k);
    operation = {.signature = "knn", .k = static_cast<std::size_t>(k), .gives_rows = true};
    operation.description = std::move(description);
    if (!files.queries.empty()) operation.references = std::exchange(job.inputs, {files.queries});
    operation.columns = {{"indices", DataType::int32, operation.k},
                         {"distances", DataType::float32, operation.k}};
    for (const std::size_t column : {0, 1}) {
        const Path& path = column == 0 ? files.indices : files.distances;
        if (path.empty()) continue;
        require_npy(path, "neighbours");
        job.outputs.push_back(path);
        operation.tables.push_back(column);
    }
}

void write_neighbors(Run& run, const std::vector<Array>& tables) {
    Columns columns = run.operation.columns;
    for (const std::size_t column : run.operation.tables) download(tables.at(column), columns[column]);
    Outputs outputs(run, run.targets());
    outputs.add_results(columns);
    outputs.commit();
    run.count(run.inputs.front());
}

void require_npy(const Path& path, std::string_view contents) {
    if (path != "-" && io::extension_of(path) != ".npy")
        fail(ErrorCode::invalid_argument, "{}: {} are written as .npy", path.string(), contents);
}

Report knn(const Job& job, const KnnFiles& files, const KnnOptions& options) {
    NeighborJob task(job, files, "knn", options.k);
    task.operation.search = [&](const Index& index, const Question& question) {
        const Neighbors found =
            question.queries ? pointcl::knn(index, *question.queries, options) : pointcl::knn(index, options);
        return Arrays{found.indices(), found.distances()};
    };
    return run_job(task.job, task.operation);
}

Report window_knn(const Job& job, const KnnFiles& files, const WindowOptions& window,
                  const KnnOptions& options) {
    const NeighborJob task(job, files, "window search", options.k);
    const std::size_t width = checked_width(window, files, task.operation.k);
    return run_search(task, order_bytes(window), [&](const Context&, const Batch& points, const Batch&) {
        const Neighbors found = pointcl::window_knn(MortonOrder(points, {window.shifted}), width, options);
        return Arrays{found.indices(), found.distances()};
    });
}

Report ball_query(const Job& job, const KnnFiles& files, const BallOptions& options,
                  const std::optional<WindowOptions>& window) {
    NeighborJob task(job, files, "ball query", options.k);
    if (!files.distances.empty())
        fail(ErrorCode::invalid_argument, "a ball query gives indices, and no distances");
    task.operation.columns.pop_back();
    task.operation.scope = Scope::ball;
    task.operation.length = options.radius;
    const std::size_t width = window ? checked_width(*window, files, task.operation.k) : 0;
    const auto search = [&](const Context& context, const Batch& points, const Batch& centres) {
        if (!window) return Arrays{pointcl::ball_query(points, centres, options)};
        std::vector<std::int32_t> rows(points.points().size());
        std::iota(rows.begin(), rows.end(), 0);
        return Arrays{window_ball_query(MortonOrder(points, {window->shifted}),
                                        Array::upload(context, rows, {1, rows.size()}), width, options)};
    };
    return run_search(task, order_bytes(window.value_or(WindowOptions{})), search);
}

}  // namespace pointcl::survey
