#pragma once

#include <string>
#include <string_view>

#include <pointcl/io.hpp>

/// A CRS in the comments of a PLY or PCD header: "pointcl-crs-1" and a percent-encoded piece of the WKT.
/// The pieces are short and plain ASCII, since common readers take nothing else.
namespace pointcl::io {

/// Whole lines, each of which starts with `marker`.
std::string crs_comments(std::string_view marker, std::string_view wkt);

class CrsComments {
public:
    /// Takes the text after a comment's marker, and returns whether it is a piece of a CRS.
    bool add(std::string_view comment);
    [[nodiscard]] Crs crs(const Warn& warn) const;

private:
    std::string wkt_;
};

}  // namespace pointcl::io
