#include <algorithm>
#include <complex>

#include <pointcl/offload.hpp>

namespace pointcl::offload {
namespace {

using Point = std::complex<double>;

/// The part of a convex polygon whose x is at most `limit`.
std::vector<Point> clipped(const std::vector<Point>& polygon, double limit) {
    std::vector<Point> kept;
    for (std::size_t i = 0; i < polygon.size(); ++i) {
        const Point from = polygon[i], to = polygon[(i + 1) % polygon.size()];
        if (from.real() <= limit) kept.push_back(from);
        if ((from.real() <= limit) != (to.real() <= limit))
            kept.push_back(from + (to - from) * ((limit - from.real()) / (to.real() - from.real())));
    }
    return kept;
}

double shared_area(const Detection& a, const Detection& b) {
    const Point centre(b.centre[0] - a.centre[0], b.centre[1] - a.centre[1]);
    std::vector<Point> polygon;
    for (const Point sign : {Point(1, 1), Point(-1, 1), Point(-1, -1), Point(1, -1)}) {
        const Point corner(sign.real() * b.size[0] / 2, sign.imag() * b.size[1] / 2);
        polygon.push_back((centre + corner * std::polar(1.0, b.yaw)) * std::polar(1.0, -a.yaw));
    }
    for (std::size_t side = 0; side < 4; ++side) {
        polygon = clipped(polygon, a.size[side % 2] / 2);
        for (Point& point : polygon) point = {-point.imag(), point.real()};
    }
    double twice = 0;
    for (std::size_t i = 0; i < polygon.size(); ++i)
        twice += (std::conj(polygon[i]) * polygon[(i + 1) % polygon.size()]).imag();
    return twice / 2;
}

double iou(const Detection& a, const Detection& b) {
    const double height =
        std::min({(a.size[2] + b.size[2]) / 2 - std::abs(a.centre[2] - b.centre[2]), a.size[2], b.size[2]});
    if (a.name != b.name || !(height > 0)) return 0;
    const auto volume = [](const Detection& box) { return box.size[0] * box.size[1] * box.size[2]; };
    const double shared = height * shared_area(a, b);
    return shared > 0 ? std::min(shared / (volume(a) + volume(b) - shared), 1.0) : 0;
}

}  // namespace

std::vector<double> overlaps(const std::vector<Detection>& found, const std::vector<Detection>& truth) {
    struct Pair {
        double iou;
        std::size_t found;
        std::size_t truth;
    };
    std::vector<Pair> pairs;
    for (std::size_t i = 0; i < found.size(); ++i) {
        for (std::size_t j = 0; j < truth.size(); ++j)
            if (const double value = iou(found[i], truth[j]); value > 0) pairs.push_back({value, i, j});
    }
    std::ranges::stable_sort(pairs, std::greater(), &Pair::iou);
    std::vector<bool> found_is_taken(found.size()), truth_is_taken(truth.size());
    std::vector<double> values;
    for (const Pair& pair : pairs) {
        if (found_is_taken[pair.found] || truth_is_taken[pair.truth]) continue;
        found_is_taken[pair.found] = truth_is_taken[pair.truth] = true;
        values.push_back(pair.iou);
    }
    values.resize(found.size() + truth.size() - values.size());
    return values;
}

}  // namespace pointcl::offload
