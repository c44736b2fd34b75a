#include "pipelines/infer/blocks.hpp"

#include <numeric>

#include <fmt/format.h>

#include "core/boxes.hpp"
#include "core/fail.hpp"
#include "pipelines/infer/common.hpp"

namespace pointcl::survey {
namespace {

/// The networks were trained on no block with less than this share of a pass: 100 points of 4096.
constexpr std::size_t sparse_share = 40;
constexpr const char* advice = "--unit can name the coordinates' unit, and --block-size another size";

/// The size of the block that the median point lies in.
std::size_t typical_size(std::vector<std::size_t> sizes) {
    std::ranges::sort(sizes);
    std::size_t below = 0;
    const std::size_t total = std::reduce(sizes.begin(), sizes.end());
    return *std::ranges::find_if(sizes, [&](std::size_t size) { return 2 * (below += size) >= total; });
}

}  // namespace

Blocks::Blocks(Run& run, const InferPlan& plan, std::span<const Vector3> positions, const Bulk& bulk)
    : run_(run), plan_(plan), positions_(positions), room_(bulk.box), along_x_(bulk.rows) {
    constexpr double most_strides = 1e9;
    if (const double length = side(room_, longest_axis(room_)); length > most_strides * plan.block_stride) {
        refuse_input(run, fmt::format("the points span {:.3g} m, which is too far for blocks of {} m; {}",
                                      length, plan.block_size, advice));
    }
    sort_along(0, along_x_);
    std::vector<std::size_t> sizes;
    for_each([&](const Block& block) { sizes.push_back(block.rows.size()); });
    const std::size_t typical = typical_size(sizes);
    fewest_points_ = std::max<std::size_t>(1, std::min(plan.points / sparse_share, typical / 4));
    for (const std::size_t size : sizes) {
        if (size >= fewest_points_) ++size_, passes_ += plan.passes_for(size);
    }
    check_density(typical);
}

void Blocks::check_density(std::size_t typical) const {
    constexpr std::size_t long_run = 1000, hopeless_share = 10 * sparse_share;
    constexpr double usual_height_in_blocks = 50;
    if (typical * sparse_share < plan_.points) {
        const std::string finding =
            fmt::format("a typical block of {} m holds {} of the {} points that the model expects; {}",
                        plan_.block_size, typical, plan_.points, advice);
        if (typical * hopeless_share < plan_.points && size_ > long_run) refuse_input(run_, finding);
        warn_of_input(run_, finding);
    } else if (!run_.units.metres && side(room_, 2) > usual_height_in_blocks * plan_.block_size) {
        warn_of_input(
            run_, fmt::format("taken as metres, the points are {:.0f} m high; {}", side(room_, 2), advice));
    }
}

void Blocks::for_each(const std::function<void(const Block&)>& use) const {
    Rows strip;
    for_each_strip(0, along_x_, [&](std::span<const std::uint32_t> rows, double x) {
        report(run_.monitor.progress(), "blocks", 0);
        strip.assign(rows.begin(), rows.end());
        sort_along(1, strip);
        for_each_strip(1, strip, [&](std::span<const std::uint32_t> own, double y) {
            if (own.size() >= fewest_points_) use({own, {x, y}});
        });
    });
}

void Blocks::sort_along(std::size_t axis, Rows& rows) const {
    run_.monitor.timed("blocks", [&] {
        std::ranges::sort(rows, {}, [&](std::uint32_t row) { return positions_[row][axis]; });
    });
}

void Blocks::for_each_strip(std::size_t axis, std::span<const std::uint32_t> sorted, const Strip& use) const {
    const double size = plan_.block_size, stride = plan_.block_stride, length = side(room_, axis);
    // PointNet++ has a margin, and pulls the last block back into the room. The slack keeps a point that lies
    // on an edge inside, however its coordinates were rounded.
    const double slack = 1e-5 * size, margin = slack + (plan_.centre_on_points ? 0 : 1e-3 * size);
    const double last_start = plan_.centre_on_points ? infinity : length - size;
    const auto last =
        static_cast<std::int64_t>(std::max(0.0, std::ceil((length - size - slack / 2) / stride)));
    const auto offset = [&](std::uint32_t row) { return positions_[row][axis] - room_.min[axis]; };
    for (std::int64_t step = 0; step <= last; ++step) {
        const double start = std::min(static_cast<double>(step) * stride, last_start);
        const auto begin = std::ranges::lower_bound(sorted, start - margin, {}, offset);
        const auto end = std::ranges::upper_bound(sorted, start + size + margin, {}, offset);
        if (begin == sorted.end()) return;
        if (begin != end) {
            use({begin, end}, room_.min[axis] + start + size / 2);
        } else {  // over the gap
            step = std::max(step, static_cast<std::int64_t>((offset(*begin) - size - margin) / stride) - 1);
        }
    }
}

}  // namespace pointcl::survey
