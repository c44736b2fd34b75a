#pragma once

#include <cstddef>
#include <string_view>

#include "nn/lattice/buffers.hpp"
#include "nn/lattice/grid.hpp"

/// Sites packed into keys that ascend as they do. kernels/nn/lattice/keys.cl has the layout.
namespace pointcl::nn {

/// For the sites of a box, in so many clouds and one more.
struct KeyLayout {
    KeyLayout(const SiteBox& box, std::size_t cloud_count);

    Int4 low;
    Int4 bits{};
    std::size_t clouds;
    std::size_t site_bits = 0;
    std::size_t key_bits = 0;

    /// Takes two words: only a box that a stray point stretches very far does.
    [[nodiscard]] bool is_wide() const { return key_bits > 63; }
    [[nodiscard]] std::size_t key_bytes() const { return is_wide() ? 16 : 8; }
    /// A kernel file that includes keys.cl.
    [[nodiscard]] Program program(std::string_view file) const {
        return {file, is_wide() ? "-DWIDE=1" : "-DWIDE=0"};
    }
};

struct SortedKeys {
    Buffer keys;
    Buffer order;   ///< The row that each came from. Those of equal keys ascend.
    Buffer places;  ///< The distinct keys before each, and after the last.
};

/// It may overwrite `keys`.
SortedKeys sort_keys(Runtime& runtime, const KeyLayout& layout, const Buffer& keys, std::size_t count);

}  // namespace pointcl::nn
