// Density and kNN of the user's scans, against nanoflann.

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "bench.hpp"
#include "nanoflann_peer.hpp"
#include "reference/judge.hpp"

namespace bench {
namespace {

class Contest {
public:
    Contest(const Bench& bench, const std::filesystem::path& file)
        : bench_(bench),
          name_(file.filename()),
          xyz_(valid_points_of(file)),
          points_(reference::to_cloud(xyz_)),
          origin_(pointcl::Points(bench.context, pointcl::PointView(xyz_)).origin()) {}

    void density(int k) const {
        std::vector<float> ours(points_.size()), theirs(points_.size());
        Row row = race(
            fmt::format("density k={}", k), [&] { bench_.density(xyz_, ours, {.k = k}); },
            [&](std::size_t leaf) { nanoflann_peer::density(xyz_, k, leaf, theirs); });
        require_no_fault(judge().density(k, {}, ours));
        for (std::size_t i = 0; i < ours.size(); ++i)
            require_agreement(i, 1 / (ours[i] * 1.0 * k), 1 / (theirs[i] * 1.0 * k));
        bench_.report(row);
    }

    void knn(int k) const {
        std::vector<float> ours(points_.size() * k), theirs(ours.size());
        std::vector<std::int32_t> our_indices(ours.size()), their_indices(ours.size());
        const auto search = [&] {
            const auto found =
                pointcl::knn(pointcl::Index(bench_.context, pointcl::PointView(xyz_)), {.k = k});
            found.indices().download(std::span(our_indices));
            found.distances().download(std::span(ours));
        };
        Row row = race(fmt::format("kNN k={}", k), search,
                       [&](std::size_t leaf) { nanoflann_peer::knn(xyz_, k, leaf, their_indices, theirs); });
        require_no_fault(judge().knn(k, our_indices, ours));
        for (std::size_t i = 0; i < ours.size(); ++i) {
            require_agreement(i / k, ours[i], theirs[i]);
            require_agreement(i / k, reference::distance(points_[i / k], points_.at(our_indices[i])),
                              theirs[i]);
        }
        bench_.report(row);
    }

private:
    Row race(const std::string& task, const Work& ours, const std::function<void(std::size_t)>& peer) const {
        ours();  // compiles, and refuses a cloud that is too small for the peer
        std::size_t best_leaf = 0;
        double best = INFINITY;
        for (const std::size_t leaf : {10, 16, 24, 32, 48}) {
            const double seconds = seconds_of([&] { peer(leaf); });
            if (seconds < best) best = seconds, best_leaf = leaf;
        }
        const std::vector<double> times = bench_.race({ours, [&] { peer(best_leaf); }});
        return {fmt::format("{} {}", name_, task), times[0], nanoflann_peer::version(),
                std::min(best, times[1])};
    }

    [[nodiscard]] reference::Judge judge() const {
        return {points_, origin_, nullptr, points_.size() / 100 + 1};
    }

    /// Each side rounds about an origin of its own.
    void require_agreement(std::size_t row, double ours, double theirs) const {
        const double slack = reference::rounding(points_[row], origin_, ours) +
                             reference::rounding(points_[row], points_[points_.size() / 2], theirs);
        if (std::abs(ours - theirs) <= slack) return;
        require_no_fault(
            fmt::format("{} point {}: a distance is {}, and the peer's {}", name_, row, ours, theirs));
    }

    const Bench& bench_;
    std::string name_;
    Coordinates xyz_;
    reference::Cloud points_;
    pointcl::Vector3 origin_;
};

}  // namespace

void scans_suite(const Bench& bench) {
    for (const auto& file : bench.files) {
        const Contest contest(bench, file);
        for (const int k : {10, 32}) {
            contest.density(k);
            contest.knn(k);
        }
    }
}

}  // namespace bench
