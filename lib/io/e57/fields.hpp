#pragma once

#include <optional>

#include <pointcl/io.hpp>

#include "io/e57/description.hpp"

namespace pointcl::io::e57 {

/// What the streams of one scan become, each by its index.
struct Roles {
    bool spherical = false;
    std::vector<std::size_t> coordinates;  ///< Three, and then the invalid state if there is one.
    struct Feed {
        std::size_t stream;
        std::size_t field;
    };
    std::vector<Feed> feeds;
};

/// One set of fields for scans whose prototypes may differ.
struct Table {
    std::vector<Field> fields;  ///< Without rows.
    std::vector<Roles> roles;   ///< For each scan.
};

/// Shifts the streams of return indices, since return numbers start at 1.
Table make_table(std::vector<Scan>& scans, const ReadOptions& options);

}  // namespace pointcl::io::e57
