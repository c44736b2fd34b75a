#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace pointcl::io::text {

/// The columns whose headings stand for x, y and z, such as "X", "Easting (m)" or "pos_z".
struct NamedAxes {
    std::array<std::optional<std::size_t>, 3> columns;
    std::optional<std::size_t> rival;  ///< A column with as good a claim as one that was chosen.
    bool degrees = false;              ///< x and y are longitude and latitude.

    [[nodiscard]] std::size_t found() const;
};

NamedAxes find_named_axes(const std::vector<std::string>& headings);

}  // namespace pointcl::io::text
