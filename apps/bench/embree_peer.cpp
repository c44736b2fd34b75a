#include "embree_peer.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <memory>
#include <thread>

#include <embree3/rtcore.h>
#include <Eigen/Core>

namespace bench {
namespace {

using Vector = Eigen::Vector3f;
using Corners = std::array<Vector, 3>;

Vector narrowed(const reference::Point& point) {
    return Eigen::Vector3d(point.data()).cast<float>();
}

/// The usual walk through the triangle's regions, with an early exit for each.
float squared_distance(const Corners& corners, const Vector& point) {
    const auto& [a, b, c] = corners;
    const Vector ab = b - a, ac = c - a, from_a = point - a, from_b = point - b, from_c = point - c;
    const float a1 = ab.dot(from_a), a2 = ac.dot(from_a);
    if (a1 <= 0 && a2 <= 0) return from_a.squaredNorm();
    const float b1 = ab.dot(from_b), b2 = ac.dot(from_b);
    if (b1 >= 0 && b2 <= b1) return from_b.squaredNorm();
    const float c1 = ab.dot(from_c), c2 = ac.dot(from_c);
    if (c2 >= 0 && c1 <= c2) return from_c.squaredNorm();
    const float of_a = b1 * c2 - c1 * b2, of_b = c1 * a2 - a1 * c2, of_c = a1 * b2 - b1 * a2;
    if (of_c <= 0 && a1 >= 0 && b1 <= 0) return (from_a - a1 / (a1 - b1) * ab).squaredNorm();
    if (of_b <= 0 && a2 >= 0 && c2 <= 0) return (from_a - a2 / (a2 - c2) * ac).squaredNorm();
    if (of_a <= 0 && b2 >= b1 && c1 >= c2)
        return (from_b - (b2 - b1) / (b2 - b1 + c1 - c2) * (c - b)).squaredNorm();
    return (from_a - (of_b * ab + of_c * ac) / (of_a + of_b + of_c)).squaredNorm();
}

bool try_triangle(RTCPointQueryFunctionArguments* arguments) {
    RTCPointQuery& query = *arguments->query;
    const float squared = squared_distance(static_cast<const Corners*>(arguments->userPtr)[arguments->primID],
                                           {query.x, query.y, query.z});
    if (!(squared < query.radius * query.radius)) return false;
    query.radius = std::sqrt(squared);
    return true;
}

void add_mesh(RTCDevice device, RTCScene scene, const reference::Mesh& mesh) {
    RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    void* vertices = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                             sizeof(Vector), mesh.vertices.size());
    void* triangles = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                                              sizeof(reference::Triangle), mesh.triangles.size());
    std::ranges::transform(mesh.vertices, static_cast<Vector*>(vertices), narrowed);
    std::ranges::copy(mesh.triangles, static_cast<reference::Triangle*>(triangles));
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(scene, geometry);
    rtcReleaseGeometry(geometry);
}

}  // namespace

void embree_distances(const reference::Mesh& mesh, const reference::Cloud& points, bool is_warm,
                      std::span<float> distances) {
    static RTCDevice device = rtcNewDevice(nullptr);  // made once, like our context
    const std::unique_ptr<RTCSceneTy, decltype(&rtcReleaseScene)> scene(rtcNewScene(device), rtcReleaseScene);
    add_mesh(device, scene.get(), mesh);
    rtcCommitScene(scene.get());
    std::vector<Corners> corners(mesh.triangles.size());
    std::ranges::transform(mesh.triangles, corners.begin(), [&](const reference::Triangle& triangle) {
        const auto corner = [&](std::size_t i) { return narrowed(mesh.vertices[triangle[i]]); };
        return Corners{corner(0), corner(1), corner(2)};
    });

    std::atomic<std::size_t> next{0};
    const auto work = [&] {
        constexpr std::size_t piece = 4096;
        for (std::size_t first = 0; (first = next.fetch_add(piece)) < points.size();) {
            for (std::size_t row = first; row < std::min(first + piece, points.size()); ++row) {
                const Vector point = narrowed(points[row]);
                const float radius = is_warm && row > first
                                         ? distances[row - 1] + (point - narrowed(points[row - 1])).norm()
                                         : INFINITY;
                RTCPointQuery query{point.x(), point.y(), point.z(), 0, radius};
                RTCPointQueryContext context;
                rtcInitPointQueryContext(&context);
                rtcPointQuery(scene.get(), &query, &context, try_triangle, corners.data());
                distances[row] = query.radius;
            }
        }
    };
    std::vector<std::jthread> threads(std::max(1U, std::thread::hardware_concurrency()));
    for (std::jthread& thread : threads) thread = std::jthread(work);
}

}  // namespace bench
