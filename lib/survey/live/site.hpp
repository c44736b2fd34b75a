#pragma once

#include <map>
#include <numbers>

#include <pointcl/context.hpp>
#include <pointcl/pose.hpp>

#include "survey/live/tree.hpp"

namespace pointcl::survey::live {

/// As on the device, "no data" marks such as FLT_MAX are invalid.
inline bool is_usable(const Vector3& point) {
    return std::ranges::all_of(point, [](double coordinate) { return std::abs(coordinate) < 1e18; });
}

/// The merged scans, with each point's density. Scans come and go, and only what they affect is measured
/// again.
class Site {
public:
    /// The device gets pieces of about `piece_points`, and at most `pieces_at_once` are held.
    Site(int k, std::size_t piece_points) : k_(k), piece_points_(piece_points) {}

    /// With its share of the tree.
    static constexpr std::size_t bytes_per_point = 64;

    /// The points are lengths, and invalid ones are left out. Returns how many are valid.
    std::size_t add(std::uint32_t scan, const PointView& points, const Pose& pose);
    void remove(std::uint32_t scan);

    /// Brings the densities up to date, and returns how many points it measured.
    std::size_t update(const Context& context);

    [[nodiscard]] std::size_t size() const { return tree_ ? tree_->count : 0; }
    [[nodiscard]] Node* tree() const { return tree_.get(); }

    /// As the coverage verdict takes it; NaN in a site of too few points.
    [[nodiscard]] float spacing(const SitePoint& point) const {
        return std::isfinite(point.reach) ? point.reach * spacing_per_reach_ : NAN;
    }

private:
    int k_;
    float spacing_per_reach_ = std::sqrt(std::numbers::pi_v<float> / static_cast<float>(k_));
    std::size_t piece_points_;
    std::unique_ptr<Node> tree_;
    std::map<std::uint32_t, Box> bounds_;  ///< Of each scan.
    std::vector<Box> gaps_;                ///< Around the points that went since the last update.
};

}  // namespace pointcl::survey::live
