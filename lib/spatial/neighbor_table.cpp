#include "spatial/neighbor_table.hpp"

#include <algorithm>

#include "runtime/host_memory.hpp"

namespace pointcl {

NeighborTable::NeighborTable(Context context, Shape shape, std::size_t least_piece, std::size_t spare)
    : context_(std::move(context)), shape_(std::move(shape)) {
    Runtime& runtime = runtime_of(context_);
    std::size_t bytes = byte_size(DataType::int32, shape_);
    const std::size_t usable = runtime.free_memory() - std::min(spare, runtime.free_memory());
    const std::size_t room = std::min(usable / 2, runtime.largest_buffer());
    if (bytes > room) {
        // One block, so that a table beyond the host's memory is refused before any work.
        host_indices_ = allocate_host_memory(byte_size(DataType::int64, shape_));
        host_distances_ = {host_indices_, host_indices_.get() + bytes};
        constexpr std::size_t ample = 32 << 20;
        bytes = std::max(4 * least_piece, std::min(room, ample));
        runtime.require_memory(2 * bytes + spare, "the search");
    }
    indices_ = runtime.allocate(bytes);
    distances_ = runtime.allocate(bytes);
}

void NeighborTable::move_to_host(std::span<const Move> rows) {
    std::size_t entries = 0;
    for (const Move& row : rows) entries += row.count;
    const auto move = [&](const Buffer& piece, std::byte* table) {
        runtime_of(context_).inspect(piece, 4 * entries, [&](const std::byte* source) {
            for (const Move& row : rows) {
                std::memcpy(table + 4 * row.destination, source, 4 * row.count);
                source += 4 * row.count;
            }
        });
    };
    move(indices_, host_indices_.get());
    move(distances_, host_distances_.get());
}

Array NeighborTable::indices() const {
    return make_array({context_, DataType::int32, shape_, in_pieces() ? Buffer() : indices_, host_indices_});
}

Array NeighborTable::distances() const {
    return make_array(
        {context_, DataType::float32, shape_, in_pieces() ? Buffer() : distances_, host_distances_});
}

}  // namespace pointcl
