#pragma once

#include <pointcl/mesh_file.hpp>

#include "io/clouds.hpp"

namespace pointcl::test {

/// Reads `content` as a file of that name.
inline Mesh mesh_from(std::string_view name, std::string_view content,
                      const io::MeshReadOptions& options = {}) {
    const TempFolder folder;
    keep_as_seed(name, content);
    return io::read_mesh(folder.save(name, content), options);
}

/// Nine numbers a triangle, however the vertices are shared.
inline Numbers corners_of(const Mesh& mesh) {
    Numbers corners;
    for (const Triangle& triangle : mesh.triangles) {
        for (const int row : triangle) {
            for (const double value : mesh.vertices.at(row)) corners.push_back(value);
        }
    }
    return corners;
}

/// Checks for these triangles, and for no warning.
inline void check_mesh(const std::string& name, const std::string& content, const Numbers& corners) {
    CAPTURE(content);
    Notices notices;
    CHECK(corners_of(mesh_from(name, content, {.warn = notices.sink()})) == corners);
    CHECK(notices.text == "");
}

inline void check_refused(const std::string& name, const std::string& content, const std::string& words,
                          ErrorCode code = ErrorCode::invalid_data) {
    CAPTURE(content);
    check_error([&] { mesh_from(name, content); }, code, {name, words});
}

inline void check_warned(const std::string& name, const std::string& content, const std::string& words) {
    Notices notices;
    mesh_from(name, content, {.warn = notices.sink()});
    CHECK_MESSAGE(notices.hold(words), notices.text);
}

inline std::string replaced(std::string text, std::string_view old, std::string_view with) {
    REQUIRE_MESSAGE(text.find(old) != std::string::npos, old);
    for (std::size_t at = text.find(old); at != std::string::npos; at = text.find(old, at + with.size())) {
        text.replace(at, old.size(), with);
    }
    return text;
}

}  // namespace pointcl::test
