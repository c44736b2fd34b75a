#include "io/mesh/builder.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/boxes.hpp"
#include "core/fail.hpp"
#include "core/vectors.hpp"
#include "io/mesh/polygon.hpp"

namespace pointcl::io::mesh {
namespace {

constexpr std::uint64_t most_items = std::numeric_limits<std::int32_t>::max();

std::string name_of(Place place) {
    return fmt::format("{} {}", place.unit, place.number);
}

template <class T>
std::uint64_t bytes_of(const std::vector<T>& items) {
    return items.capacity() * sizeof(T);
}

void require_few(std::uint64_t count) {
    if (count <= most_items) return;
    fail(ErrorCode::unsupported, "the mesh has more than {} vertices or triangles", most_items);
}

}  // namespace

template <class T>
void Builder::reserve_within_limit(std::vector<T>& items, std::uint64_t count) {
    if (count <= items.capacity()) return;
    const std::uint64_t held = bytes_of(mesh_.vertices) + bytes_of(mesh_.triangles) + bytes_of(fans_);
    limit_.require(held + count * sizeof(T), "the mesh read so far");
    items.reserve(count);
}

template <class T>
void Builder::append(std::vector<T>& items, const T& item) {
    require_few(items.size() + 1);
    if (items.size() == items.capacity()) reserve_within_limit(items, items.size() * 3 / 2 + 64);
    items.push_back(item);
}

void Builder::reserve(std::uint64_t vertices, std::uint64_t triangles) {
    require_few(std::max(vertices, triangles));
    limit_.require(vertices * sizeof(Vector3) + triangles * sizeof(Triangle), "the mesh");
    reserve_within_limit(mesh_.vertices, vertices);
    reserve_within_limit(mesh_.triangles, triangles);
}

void Builder::add_vertex(const Vector3& vertex, Place place) {
    if (!std::ranges::all_of(vertex, [](double value) { return std::isfinite(value); })) {
        fail(ErrorCode::invalid_data, "{}: the vertex ({}, {}, {}) is not finite", name_of(place), vertex[0],
             vertex[1], vertex[2]);
    }
    append(mesh_.vertices, vertex);
}

void Builder::add_face(std::span<const std::int64_t> corners, Place place) {
    if (corners.size() < 3) {
        if (short_faces_++ == 0) first_short_face_ = place;
        return;
    }
    const auto [lowest, highest] = std::ranges::minmax(corners);
    if (lowest < 0) fail(ErrorCode::invalid_data, "{}: vertex index {} is negative", name_of(place), lowest);
    if (highest > highest_corner_) {  // checked once all vertices are known
        highest_corner_ = highest;
        highest_corner_place_ = place;
    }
    if (corners.size() > 3) append(fans_, {mesh_.triangles.size(), corners.size() - 2});
    const auto row = [&](std::size_t corner) { return static_cast<std::int32_t>(corners[corner]); };
    for (std::size_t i = 2; i < corners.size(); ++i) append(mesh_.triangles, {row(0), row(i - 1), row(i)});
}

void Builder::recut_fans() {
    PolygonCutter cutter(mesh_.vertices, limit_);
    std::uint64_t crossed = 0;
    for (const Fan& fan : fans_) {
        if (!cutter.recut(std::span(mesh_.triangles).subspan(fan.first, fan.count))) ++crossed;
    }
    if (crossed == 0) return;
    warn(fmt::format("the outline crosses itself in {} of the faces, whose triangles overlap", crossed));
}

void Builder::warn_of_rounding() const {
    using namespace vectors;
    constexpr double tolerance = 1e-5;  // of the diagonal, as for signed distances
    const auto [low, high] = box_around(mesh_.vertices, std::identity());
    const double largest = std::max(-std::ranges::min(low), std::ranges::max(high));
    if (largest == 0) return;
    const double rounding = std::ldexp(1.0, std::ilogb(largest) - std::numeric_limits<float>::digits);
    const double diagonal = length(high - low);
    if (rounding <= tolerance * diagonal) return;
    warn(fmt::format(
        "coordinates near {:.7g} went through float32, which rounds them by up to {:.2g} in a mesh "
        "{:.3g} across; export OBJ, OFF or a text PLY or STL to keep their digits",
        largest, rounding, diagonal));
}

Mesh Builder::finish() && {
    if (mesh_.triangles.empty()) {
        fail(ErrorCode::invalid_data, "the file holds no triangles{}",
             mesh_.vertices.empty() ? "" : ", only points or lines");
    }
    if (highest_corner_ >= vertex_count()) {
        fail(ErrorCode::invalid_data, "{}: vertex index {} is out of range: there are {} vertices, from {}",
             name_of(highest_corner_place_), highest_corner_ + first_index_, vertex_count(), first_index_);
    }
    if (short_faces_ > 0) {
        warn(fmt::format("{}: a face of fewer than 3 corners is left out ({} in all)",
                         name_of(first_short_face_), short_faces_));
    }
    recut_fans();
    if (float32_) warn_of_rounding();
    return std::move(mesh_);
}

}  // namespace pointcl::io::mesh
