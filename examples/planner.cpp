// Keeps a path clear of a crate that slides into it. Each tick moves the crate, which rebuilds nothing, and
// pushes the waypoints along the gradient of its signed distance. It prints the last path.

#include <iostream>

#include <pointcl/pointcl.hpp>

namespace {

using pointcl::Vector3;

constexpr double clearance = 0.5;
constexpr int ticks = 100;

pointcl::Mesh crate() {
    std::vector<Vector3> corners;
    for (const double x : {-1, 1})
        for (const double y : {-1, 1})
            for (const double z : {-1, 1}) corners.push_back({x, y, z});
    return pointcl::convex_hull(pointcl::PointView(corners));
}

/// Like an elastic band, whose ends stay.
void tighten(std::vector<Vector3>& path) {
    for (std::size_t i = 1; i + 1 < path.size(); ++i) {
        for (std::size_t axis = 0; axis < 3; ++axis)
            path[i][axis] = (path[i - 1][axis] + path[i + 1][axis]) / 2;
    }
}

void push_clear(std::vector<Vector3>& path, const pointcl::Scene& scene) {
    // Beyond the band nothing is pushed, so the search may stop there.
    const pointcl::SignedDistances field =
        pointcl::signed_distance(scene, pointcl::PointView(path), {.band = clearance, .gradients = true});
    const std::vector<float> distances = field.distances().download<float>();
    const std::vector<float> gradients = field.gradients().download<float>();
    for (std::size_t i = 0; i < path.size(); ++i) {
        for (std::size_t axis = 0; axis < 3; ++axis)
            path[i][axis] += (clearance - distances[i]) * gradients[3 * i + axis];
    }
}

}  // namespace

int main() try {
    const pointcl::Context context;
    pointcl::Scene scene{{pointcl::Surface(context, crate())}};
    std::vector<Vector3> path(41);
    for (std::size_t i = 0; i < path.size(); ++i) path[i] = {0.25 * static_cast<double>(i) - 5, 0, 0};

    for (int tick = 1; tick <= ticks; ++tick) {
        scene[0].pose.translation = {0, 2.0 * tick / ticks - 2, 0};
        tighten(path);
        push_clear(path, scene);
    }
    for (const auto& [x, y, z] : path) std::cout << x << ' ' << y << ' ' << z << '\n';
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
