#include <cstdio>
#include <map>
#include <string>

#include <fmt/ranges.h>
#include <libqhull_r/qhull_ra.h>  // its C++ headers do not compile as C++20

#include <pointcl/surface.hpp>

#include "core/fail.hpp"
#include "core/vectors.hpp"
#include "runtime/array.hpp"

namespace pointcl {
namespace {

/// Qhull's state, with its messages kept off standard error.
class Qhull {
public:
    Qhull() {
        if (!messages_) throw std::bad_alloc();
        qh_zero(&state, messages_);
    }
    Qhull(const Qhull&) = delete;
    Qhull& operator=(const Qhull&) = delete;
    ~Qhull() {
        int blocks = 0, bytes = 0;
        qh_freeqhull(&state, False);
        qh_memfreeshort(&state, &blocks, &bytes);
        std::fclose(messages_);
    }

    /// Returns one of its qh_ERR codes.
    int triangulated_hull(std::vector<double>& xyz) {
        std::string command = "qhull Qt";
        return qh_new_qhull(&state, 3, static_cast<int>(xyz.size() / 3), xyz.data(), False, command.data(),
                            nullptr, messages_);
    }

    qhT state{};

private:
    std::FILE* messages_ = fmemopen(nullptr, 1 << 12, "w+");
};

}  // namespace

Mesh convex_hull(const PointView& points) {
    using namespace vectors;
    require_int32_rows(points.size(), "convex_hull");
    if (points.size() < 4)
        fail(ErrorCode::invalid_data, "a convex hull needs 4 points, not {}", points.size());
    std::vector<double> offsets;  // Qhull's tolerance grows with the coordinates
    for (std::size_t row = 0; row < points.size(); ++row) {
        const Vector3 offset = points[row] - points[0];
        if (!std::isfinite(length(offset)))
            fail(ErrorCode::invalid_data, "convex_hull: point {} is not finite: {}", row, points[row]);
        offsets.insert(offsets.end(), offset.begin(), offset.end());
    }

    Qhull qhull;
    const int status = qhull.triangulated_hull(offsets);
    if (status == qh_ERRmem) fail(ErrorCode::out_of_memory, "convex_hull: the host is out of memory");
    if (status != qh_ERRnone)
        fail(ErrorCode::invalid_data,
             "the points have no convex hull, since they lie in one plane or nearly so");

    Mesh hull;
    std::map<int, std::int32_t> rows;
    for (const facetT* facet = qhull.state.facet_list; facet->next; facet = facet->next) {
        Triangle& triangle = hull.triangles.emplace_back();
        for (int i = 0; i < 3; ++i) {
            const int point = qh_pointid(&qhull.state, SETelemt_(facet->vertices, i, vertexT)->point);
            const auto [entry, is_new] = rows.try_emplace(point, static_cast<std::int32_t>(rows.size()));
            if (is_new) hull.vertices.push_back(points[point]);
            triangle[i] = entry->second;
        }
        if (facet->toporient) std::swap(triangle[1], triangle[2]);
    }
    return hull;
}

}  // namespace pointcl
