#include "offload/detect/slab.hpp"

#include "core/fail.hpp"
#include "offload/radix_sort.hpp"

namespace pointcl::offload {
namespace {

constexpr int row_bits = 24;
static_assert(max_frame_points <= 1 << row_bits);

std::uint64_t packed_voxel(const Place& place) {
    const auto voxel = [&](std::size_t axis) {
        return static_cast<std::uint64_t>(place[axis] >> voxel_bits);
    };
    return voxel(0) << 2 * grid_bits | voxel(1) << grid_bits | voxel(2);
}

}  // namespace

void Slab::append(const Slab& next) {
    const auto before = static_cast<std::uint32_t>(places.size());
    for (const std::uint32_t start : std::span(next.starts).subspan(1)) starts.push_back(before + start);
    voxels.insert(voxels.end(), next.voxels.begin(), next.voxels.end());
    places.insert(places.end(), next.places.begin(), next.places.end());
    end = next.end;
}

void Slab::clear() {
    voxels.clear();
    starts.resize(1);
    places.clear();
}

Slab make_slab(std::span<const Place> places, std::int32_t end, std::size_t most_voxels) {
    // Neighbours in the list mostly share a voxel, so only the first of each run is sorted.
    std::vector<std::uint64_t> runs, spare;
    std::uint64_t last = UINT64_MAX;
    for (std::size_t row = 0; row < places.size(); ++row) {
        const std::uint64_t voxel = packed_voxel(places[row]);
        if (std::exchange(last, voxel) != voxel) runs.push_back(voxel << row_bits | row);
    }
    radix_sort(runs, row_bits, row_bits + 3 * grid_bits, spare);

    Slab slab{.starts = {}, .end = end};
    slab.places.reserve(places.size());
    last = UINT64_MAX;
    for (const std::uint64_t run : runs) {
        const std::uint64_t voxel = run >> row_bits;
        std::size_t row = run & ((1 << row_bits) - 1);
        if (std::exchange(last, voxel) != voxel) {
            if (slab.voxels.size() == most_voxels)
                fail(ErrorCode::unsupported, "the frame fills more than the limit of {} voxels",
                     max_frame_voxels);
            const auto [x, y, z] = places[row];
            slab.voxels.push_back(nn::key_of({x >> voxel_bits, y >> voxel_bits, z >> voxel_bits}));
            slab.starts.push_back(static_cast<std::uint32_t>(slab.places.size()));
        }
        for (; row < places.size() && packed_voxel(places[row]) == voxel; ++row)
            slab.places.push_back(places[row]);
    }
    slab.starts.push_back(static_cast<std::uint32_t>(slab.places.size()));
    return slab;
}

}  // namespace pointcl::offload
