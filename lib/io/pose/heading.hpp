#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <pointcl/io.hpp>

namespace pointcl::io {

/// A line above the numbers of a pose file, which may name its columns.
class Heading {
public:
    Heading() = default;
    Heading(std::string_view text, bool is_comment);

    /// Whether it names two or more of x, y, z, qx, qy, qz and qw.
    [[nodiscard]] bool names_parts() const { return parts_.size() > 1; }

    /// Whether a column of a row of `width` cells holds a time, a name or a note.
    [[nodiscard]] bool is_aside(std::size_t column, std::size_t width) const;

    /// The values below it as x, y, z and, if there are more, qx, qy, qz, qw. Throws if that is unclear.
    [[nodiscard]] std::vector<double> in_order(const std::vector<double>& values, const Warn& warn) const;

private:
    std::string text_;
    bool is_comment_ = false;
    std::vector<std::string> words_;  // in lower case, without units
    std::vector<std::size_t> parts_;  // the places of those words in x y z qx qy qz qw
    std::string other_unit_;          // one that is not metres
};

}  // namespace pointcl::io
