#pragma once

#include "survey/live/tree.hpp"

namespace pointcl::survey::live {

/// Measures a point against the whole tree, on the host. It is for the few points whose neighbours lie
/// outside the piece that went to the device, or too far from that piece's origin for float32.
class Straggler {
public:
    Straggler(const Node& tree, std::size_t k) : tree_(tree), k_(k) {}

    void measure(SitePoint& point);

private:
    struct Place {
        double squared;
        const Vector3* xyz;
        std::size_t copies;
    };

    void search(const Node& node);
    void offer(const Vector3& xyz, std::size_t copies);

    const Node& tree_;
    std::size_t k_;
    Vector3 centre_{};
    double bound_ = infinity;
    std::vector<Place> nearest_;  ///< Up to k + 1 distinct places, from the point's own outwards.
};

}  // namespace pointcl::survey::live
