#include "pipelines/scenes/voxel_grid.hpp"

namespace pointcl::survey {
namespace {

using Kind = Features::Kind;

constexpr std::size_t first_attribute = 4;

/// Rounds to a multiple of 2^-16. Sums of those are exact, and so the same in any order.
double summable(double value) {
    constexpr double shift = 0x1.8p36;
    return value + shift - shift;
}

}  // namespace

float height_feature(double height) {
    return std::log1p(4 * static_cast<float>(std::clamp(height, 0.0, 128.0))) / 4;
}

VoxelGrid::VoxelGrid(const Features& features)
    : features_(features),
      has_heights_(features.has(Kind::heights)),
      keeps_first_(features.has(Kind::tree_position)),
      width_(first_attribute + features.attributes()) {}

std::uint32_t VoxelGrid::add(const Vector3& position, std::uint64_t id, std::span<const float> attributes) {
    const GridCell cell = cell_at(position);
    const auto [voxel, is_new] = cells_.add(cell);
    if (is_new) sums_.resize(sums_.size() + width_);
    double* sums = &sums_[voxel * width_];
    sums[0] += 1;
    for (std::size_t axis = 0; axis < 3; ++axis)
        sums[1 + axis] += summable(position[axis] - static_cast<double>(cell[axis]));
    for (std::size_t i = 0; i < attributes.size(); ++i) sums[first_attribute + i] += summable(attributes[i]);
    if (has_heights_) terrain_.add(position);
    if (keeps_first_ && is_new) firsts_.push_back({id, position});
    if (keeps_first_ && id < firsts_[voxel].id) firsts_[voxel] = {id, position};
    return voxel;
}

Vector3 VoxelGrid::mean_offset(std::size_t voxel) const {
    const double* sums = &sums_[voxel * width_];
    return {sums[1] / sums[0], sums[2] / sums[0], sums[3] / sums[0]};
}

std::size_t VoxelGrid::bytes() const {
    constexpr std::size_t slots = 16, sorting_and_site = 32;
    const std::size_t growing =
        sizeof(GridCell) + width_ * sizeof(double) + (keeps_first_ ? sizeof(First) : 0);
    return size() * (growing + slots + sorting_and_site + features_.channels() * sizeof(float)) +
           terrain_.bytes();
}

void VoxelGrid::append_features(std::uint32_t voxel, const Frame& frame, std::vector<float>& features) {
    const auto append = [&](double value) { features.push_back(static_cast<float>(value)); };
    const double* sums = &sums_[voxel * width_];
    const Vector3 offset = mean_offset(voxel);
    std::size_t next = first_attribute;
    for (const Features::Part& part : features_.parts()) {
        if (part.is_attribute()) {
            for (std::size_t i = 0; i < part.channels; ++i) append(sums[next++] / sums[0]);
        } else if (part.kind == Kind::offset) {
            for (const double along : offset) append(2 * along - 1);
        } else if (part.kind == Kind::heights) {
            const double z = static_cast<double>(cells_[voxel][2]) + offset[2];
            for (const double level : terrain_.levels_under(cells_[voxel])) append(height_feature(z - level));
        } else if (part.kind == Kind::tree_position) {
            for (std::size_t axis = 0; axis < 3; ++axis)
                append((firsts_[voxel].position[axis] - frame.tree_base[axis]) * frame.voxel_size);
        } else {
            append(part.kind == Kind::count ? 1 - 1 / sums[0] : 1);
        }
    }
}

SceneSites VoxelGrid::sites(const Frame& frame) {
    const auto along = [&](std::size_t voxel, std::size_t axis) {
        const std::int64_t coordinate = cells_[voxel][frame.axes.from[axis]];
        return frame.axes.sign[axis] < 0 ? -1 - coordinate : coordinate;
    };
    GridCell origin{INT64_MAX, INT64_MAX, INT64_MAX};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        for (std::size_t voxel = 0; voxel < size(); ++voxel)
            origin[axis] = std::min(origin[axis], along(voxel, axis));
        origin[axis] = floor_divide(origin[axis], frame.period) * frame.period;
    }
    std::vector<std::pair<std::int64_t, std::uint32_t>> order(size());
    for (std::uint32_t voxel = 0; voxel < size(); ++voxel) {
        order[voxel].second = voxel;
        for (std::size_t axis = 0; axis < 3; ++axis)
            order[voxel].first = order[voxel].first << 21 | (along(voxel, axis) - origin[axis]);
    }
    std::ranges::sort(order);

    SceneSites sites;
    sites.coordinates.reserve(3 * size());
    sites.features.reserve(features_.channels() * size());
    sites.voxels.reserve(size());
    for (const auto& [key, voxel] : order) {
        for (std::size_t axis = 0; axis < 3; ++axis)
            sites.coordinates.push_back(static_cast<std::int32_t>(along(voxel, axis) - origin[axis]));
        append_features(voxel, frame, sites.features);
        sites.voxels.push_back(voxel);
    }
    terrain_ = {};
    return sites;
}

}  // namespace pointcl::survey
