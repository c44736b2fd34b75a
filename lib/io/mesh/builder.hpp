#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include <pointcl/io.hpp>
#include <pointcl/mesh.hpp>

#include "io/memory_limit.hpp"

namespace pointcl::io::mesh {

/// Where a message points to, such as line 12.
struct Place {
    std::string_view unit;
    std::uint64_t number = 0;
};

/// Checks and collects what a reader finds. Faces may come before their vertices.
class Builder {
public:
    /// `warn` must be callable.
    Builder(MemoryLimit limit, Warn warn) : limit_(limit), warn_(std::move(warn)) {}

    void warn(const std::string& message) const { warn_(message); }
    /// Says that the coordinates went through float32, which may deserve a warning.
    void note_float32() { float32_ = true; }
    /// Says which number the file gives to its first vertex, for messages.
    void count_from(std::int64_t first_index) { first_index_ = first_index; }

    /// Only for counts that the size of the file bears out.
    void reserve(std::uint64_t vertices, std::uint64_t triangles);

    [[nodiscard]] std::int64_t vertex_count() const { return std::ssize(mesh_.vertices); }
    void add_vertex(const Vector3& vertex, Place place);
    /// `corners` are rows of the vertices, from 0.
    void add_face(std::span<const std::int64_t> corners, Place place);

    Mesh finish() &&;

private:
    /// The run of triangles that holds a face of more than three corners.
    struct Fan {
        std::size_t first;
        std::size_t count;
    };

    template <class T>
    void reserve_within_limit(std::vector<T>& items, std::uint64_t count);
    template <class T>
    void append(std::vector<T>& items, const T& item);
    void recut_fans();
    void warn_of_rounding() const;

    MemoryLimit limit_;
    Warn warn_;
    Mesh mesh_;
    std::vector<Fan> fans_;
    bool float32_ = false;
    std::int64_t first_index_ = 0;
    std::int64_t highest_corner_ = -1;
    Place highest_corner_place_;
    std::uint64_t short_faces_ = 0;
    Place first_short_face_;
};

}  // namespace pointcl::io::mesh
