// Normals, outliers, distances and thinning of the user's scans, against Open3D.

#include <algorithm>
#include <cmath>
#include <fstream>

#include <fmt/format.h>

#include "bench.hpp"
#include "process.hpp"
#include "reference/analysis.hpp"
#include "reference/analysis_judge.hpp"

namespace bench {
namespace {

using pointcl::Index;
using pointcl::PointView;

class Contest {
public:
    Contest(const Bench& bench, const std::filesystem::path& file)
        : bench_(bench),
          name_(file.filename()),
          points_(reference::to_cloud(valid_points_of(file))),
          origin_(index().origin()) {
        std::vector<float> spacings =
            pointcl::density(index(), {8, pointcl::DensityMeasure::spacing}).download<float>();
        std::ranges::nth_element(spacings, spacings.begin() + std::ssize(spacings) / 2);
        length_ = 2 * spacings.at(spacings.size() / 2);
        // Open3D's covariance cancels at projected coordinates, so it gets offsets for free.
        std::ofstream stream(scratch_ / "points", std::ios::binary);
        for (reference::Point point : points_) {
            for (std::size_t axis = 0; axis < 3; ++axis) point[axis] -= origin_[axis];
            stream.write(reinterpret_cast<const char*>(point.data()), sizeof(point));
        }
    }

    void normals() const {
        std::vector<float> ours(3 * points_.size()), curvatures(points_.size());
        const Result result = race("normals", {10}, [&] {
            const pointcl::Normals found = pointcl::normals(index(), {.k = 10});
            found.directions().download(std::span(ours));
            found.curvatures().download(std::span(curvatures));
        });
        require_no_fault(reference::normals_fault({points_, origin_, nullptr, points_.size() / 100 + 1}, 10,
                                                  {}, ours, curvatures));
        // Coordinates on a grid often tie for the last neighbour, and either side may choose.
        const std::vector<float> lengths = pointcl::knn(index(), {.k = 11}).distances().download<float>();
        std::vector<std::size_t> untied;
        for (std::size_t row = 0; row < points_.size(); ++row) {
            const double last = lengths[11 * row + 9], next = lengths[11 * row + 10];
            if (next - last > 2 * reference::rounding(points_[row], origin_, next)) untied.push_back(row);
        }
        report(result, untied.size(), 0.99, [&](std::size_t turn) {
            const std::size_t row = untied[turn];
            double cosine = 0;
            for (std::size_t i = 3 * row; i < 3 * row + 3; ++i) cosine += ours[i] * result.theirs.at(i);
            return std::abs(cosine) > 0.9999;
        });
    }

    void statistical_outliers() const {
        outliers("statistical", {8, 2}, [&] { return pointcl::statistical_outliers(index(), {8, 2}); });
    }

    void radius_outliers() const {
        outliers("radius", {length_, 2}, [&] { return pointcl::radius_outliers(index(), {length_, 2}); });
    }

    void distance() const {
        std::array<reference::Cloud, 2> halves;
        for (std::size_t row = 0; row < points_.size(); ++row) halves[row % 2].push_back(points_[row]);
        std::vector<float> ours(halves[1].size());
        const Result result = race("distance", {}, [&] {
            const Index even(bench_.context, PointView(halves[0]));
            pointcl::nearest_distances(even, PointView(halves[1])).download(std::span(ours));
        });
        const pointcl::Vector3 origin = pointcl::Points(bench_.context, PointView(halves[0])).origin();
        report(result, ours.size(), 1, [&](std::size_t row) {
            return std::abs(ours[row] - result.theirs.at(row)) <=
                   reference::rounding(halves[1][row], origin, ours[row]) +
                       reference::rounding(halves[1][row], origin_, ours[row]);
        });
    }

    void thin() const {
        std::vector<std::int32_t> ours;
        const Result result = race("thin", {length_}, [&] {
            ours = pointcl::voxel_thin(bench_.context, PointView(points_), length_).download<std::int32_t>();
        });
        require_no_fault(ours == reference::voxel_thin(points_, length_) ? "" : "thinning kept other rows");
        bench_.report(result.row);
    }

private:
    struct Result {
        Row row;
        std::vector<double> theirs;
    };

    [[nodiscard]] Index index() const { return {bench_.context, PointView(points_)}; }

    Result race(const std::string& task, const std::vector<double>& parameters, const Work& ours) const {
        ours();  // compiles
        const double seconds = bench_.race({ours})[0];
        const std::string answer = scratch_ / "answer";
        std::vector<std::string> command{
            bench_.python, beside_this_program("open3d_peer.py"), scratch_ / "points",
            answer,        std::to_string(bench_.repeats),        task};
        for (const double parameter : parameters) command.push_back(fmt::to_string(parameter));
        run_process(command);
        const std::vector<double> values = read_values<double>(answer);
        const Row row{fmt::format("{} {} {:.3g}", name_, task, fmt::join(parameters, " ")), seconds, "Open3D",
                      values.at(0)};
        return {row, {values.begin() + 1, values.end()}};
    }

    void outliers(const std::string& task, const std::vector<double>& parameters,
                  const std::function<pointcl::Array()>& mark) const {
        std::vector<std::uint8_t> ours(points_.size());
        const Result result = race(task, parameters, [&] { mark().download(std::span(ours)); });
        // Only the points that either side marks count, or marking nothing would agree well.
        std::vector<std::size_t> marked;
        for (std::size_t row = 0; row < ours.size(); ++row) {
            if (ours[row] || result.theirs.at(row) != 0) marked.push_back(row);
        }
        report(result, marked.size(), 0.99,
               [&](std::size_t i) { return ours[marked[i]] == result.theirs[marked[i]]; });
    }

    void report(const Result& result, std::size_t count, double least_share,
                const std::function<bool(std::size_t)>& agrees) const {
        std::size_t same = 0;
        for (std::size_t i = 0; i < count; ++i) same += agrees(i);
        const double share = count == 0 ? 1 : static_cast<double>(same) / static_cast<double>(count);
        if (share < least_share)
            require_no_fault(fmt::format("{}: {} of {} agree with Open3D", result.row.name, same, count));
        bench_.report(result.row);
        bench_.report(
            {.name = fmt::format("  of {} answers, Open3D shares", count), .ours = 100 * share, .unit = "%"});
    }

    const Bench& bench_;
    std::string name_;
    reference::Cloud points_;
    pointcl::Vector3 origin_;
    double length_ = 0;  ///< The radius and the voxel size: twice the median spacing.
    Scratch scratch_;
};

}  // namespace

void open3d_suite(const Bench& bench) {
    if (bench.files.empty() || !bench.has_module("open3d", "The suite open3d")) return;
    for (const auto& file : bench.files) {
        const Contest contest(bench, file);
        contest.normals();
        contest.statistical_outliers();
        contest.radius_outliers();
        contest.distance();
        contest.thin();
    }
}

}  // namespace bench
