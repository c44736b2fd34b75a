#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "runtime/array.hpp"

namespace pointcl {

/// The indices and distances that a search writes. If they fit the device, kernels write them in place.
/// Otherwise kernels fill a piece at a time, and its rows are moved to the host.
class NeighborTable {
public:
    struct Move {
        std::uint64_t destination;
        std::uint64_t count;
    };

    /// `least_piece` entries must fit the device at once, and `spare` bytes stay free.
    NeighborTable(Context context, Shape shape, std::size_t least_piece, std::size_t spare);

    [[nodiscard]] bool in_pieces() const { return host_indices_ != nullptr; }
    /// How many entries the buffers hold.
    [[nodiscard]] std::size_t capacity() const { return indices_.bytes() / 4; }
    [[nodiscard]] const Buffer& index_buffer() const { return indices_; }
    [[nodiscard]] const Buffer& distance_buffer() const { return distances_; }

    /// Takes the rows of a piece, which lie end to end, to their places in the whole table.
    void move_to_host(std::span<const Move> rows);

    [[nodiscard]] Array indices() const;
    [[nodiscard]] Array distances() const;

private:
    Context context_;
    Shape shape_;
    Buffer indices_;
    Buffer distances_;
    std::shared_ptr<std::byte> host_indices_;
    std::shared_ptr<std::byte> host_distances_;
};

}  // namespace pointcl
