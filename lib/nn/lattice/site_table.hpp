#pragma once

#include <cstddef>
#include <cstdint>

#include "nn/lattice/keys.hpp"

namespace pointcl::nn {

/// Rows on the device, each an int4 site and the number of its cloud.
struct SiteRows {
    SiteRows() = default;
    SiteRows(Runtime& runtime, std::size_t rows)
        : count(rows), sites(work_buffer(runtime, rows * 16)), clouds(work_buffer(runtime, rows * 4)) {}

    std::size_t count = 0;
    Buffer sites;
    Buffer clouds;
};

/// Distinct sites that ascend by cloud, and then by their coordinates.
struct SiteTable {
    Offsets offsets;
    SiteBox box;  ///< Around them all, and not much more.
    SiteRows rows;
    Buffer order;  ///< The caller's row of each; none if that is its place.

    [[nodiscard]] std::size_t clouds() const { return offsets.size() - 1; }
};

inline SiteTable empty_table(std::size_t clouds) {
    return {Offsets(clouds + 1, 0)};
}

/// Room for the sites that a buffer of uint offsets counts, which it waits for.
SiteTable table_with_offsets(Runtime& runtime, const Buffer& offsets, std::size_t clouds, const SiteBox& box);

/// As kernels take them; one cloud needs none.
Buffer upload_offsets(Runtime& runtime, const Offsets& offsets);

/// As in sites.cl.
struct Extent {
    SiteBox box;
    std::int64_t largest_sum = INT64_MIN;  ///< Of a site's coordinates.
    std::int64_t descents = 0;             ///< Rows that do not ascend from the one before in their cloud.
};

/// Here and below, rows of the cloud after the last count for nothing.
Extent extent_of(Runtime& runtime, const SiteRows& rows, std::size_t clouds);

/// Each site once, from `count` sorted keys.
SiteTable distinct_sites(Runtime& runtime, const SortedKeys& sorted, std::size_t count,
                         const KeyLayout& layout, const SiteBox& box);

struct SortedRows {
    SiteTable table;
    SortedKeys sorted;
};

SortedRows sort_rows(Runtime& runtime, const SiteRows& rows, std::size_t clouds, const SiteBox& box);

Sites make_sites(const Context& context, const SiteGrid& grid, SiteTable table);
const SiteTable& table_of(const Sites& sites);

}  // namespace pointcl::nn
