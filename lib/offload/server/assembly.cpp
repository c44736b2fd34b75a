#include "offload/server/assembly.hpp"

#include "core/fail.hpp"

namespace pointcl::offload {

std::optional<Slab> Assembly::take(const Slice& slice, Decoder& decoder) {
    const Slice before = std::exchange(last_, slice);
    last_.payload = {};
    const bool goes_on = slice.index > 0 && slice.frame == before.frame;
    if (std::exchange(is_refused_, true) && goes_on) return {};
    if (slice.index == 0) points_ = voxels_ = 0;
    const bool fits = slice.index == 0 ? slice.begin == 0
                                       : goes_on && slice.index == before.index + 1 &&
                                             slice.begin == before.end && slice.grid == before.grid;
    if (!fits) fail(ErrorCode::invalid_data, "slice {} does not go on from the one before", slice.index);
    points_ += slice.coarse.count + slice.fine.count;
    if (points_ > max_frame_points)
        fail(ErrorCode::unsupported, "the frame has more than the limit of {} points", max_frame_points);

    Slab slab = make_slab(decoder.decode(slice), slice.end, max_frame_voxels - voxels_);
    voxels_ += slab.voxels.size();
    is_refused_ = false;
    return slab;
}

}  // namespace pointcl::offload
