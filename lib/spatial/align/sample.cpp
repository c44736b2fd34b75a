#include "spatial/align/sample.hpp"

#include <algorithm>
#include <bit>
#include <random>

#include "core/vectors.hpp"

namespace pointcl::icp {
namespace {

using namespace vectors;

/// Takes one point of each run of `stride`. A scanner's rows repeat, so not always the first.
Places pick_from_runs(const PointView& points, const Box& box, std::size_t stride) {
    std::minstd_rand jitter;
    Places picked;
    for (std::size_t begin = 0; begin < points.size(); begin += stride) {
        const std::size_t row = begin + (stride > 1 ? jitter() % stride : 0);
        if (row >= points.size()) break;
        const Vector3 point = points[row];
        const auto within = [&](std::size_t i) { return point[i] >= box.min[i] && point[i] <= box.max[i]; };
        if (within(0) && within(1) && within(2)) picked.push_back(point);
    }
    return picked;
}

/// 64 mixed bits, so two of a million voxels all but never share a key.
std::uint64_t voxel_key(const Vector3& place, double per_unit) {
    std::uint64_t key = 0;
    for (const double coordinate : place) {
        const double rounded = coordinate * per_unit + 0x1.8p52;  // leaves no bits for a fraction
        key = (key ^ std::bit_cast<std::uint64_t>(rounded)) * 0x9E3779B97F4A7C15;
        key ^= key >> 29;
    }
    return key;
}

}  // namespace

Places pick_inside(const PointView& points, const Box& box, std::size_t most) {
    const std::size_t probe = points.size() / 16384 + 1;
    const std::size_t inside = probe * pick_from_runs(points, box, probe).size();
    return pick_from_runs(points, box, inside / most + 1);
}

Places moved(Places places, const Pose& pose) {
    for (Vector3& place : places) place = pose.apply(place);
    return places;
}

Box bulk_box(const Places& places, double margin) {
    const std::size_t step = places.size() / 32768 + 1;
    Box box;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        std::vector<double> values;
        for (std::size_t i = 0; i < places.size(); i += step) values.push_back(places[i][axis]);
        const std::ptrdiff_t strays = std::ssize(values) / 200;
        std::ranges::nth_element(values, values.begin() + strays);
        box.min[axis] = values.begin()[strays] - margin;
        std::ranges::nth_element(values, values.end() - 1 - strays);
        box.max[axis] = values.end()[-1 - strays] + margin;
    }
    return box;
}

Places voxel_means(const Places& places, double voxel) {
    struct Sum {
        std::uint64_t key = 0;
        double count = 0;
        Vector3 total{};
    };
    std::vector<Sum> sums;
    std::vector<std::uint32_t> table(std::bit_ceil(2 * places.size()));  // 1 + the voxel's place in `sums`
    const std::size_t mask = table.size() - 1;
    for (const Vector3& place : places) {
        const std::uint64_t key = voxel_key(place, 1 / voxel);
        std::size_t slot = key & mask;
        while (table[slot] != 0 && sums[table[slot] - 1].key != key) slot = (slot + 1) & mask;
        if (table[slot] == 0) {
            sums.push_back({key});
            table[slot] = static_cast<std::uint32_t>(sums.size());
        }
        Sum& sum = sums[table[slot] - 1];
        sum.count += 1;
        sum.total = sum.total + place;
    }
    Places means(sums.size());
    std::ranges::transform(sums, means.begin(), [](const Sum& sum) { return 1 / sum.count * sum.total; });
    return means;
}

double voxel_for(const Places& places, std::size_t count) {
    const Box box = bulk_box(places, 0);
    const auto wanted = static_cast<double>(std::min(count, places.size() * 3 / 4));
    double voxel = length(box.max - box.min) / std::sqrt(wanted);
    for (int round = 0; round < 8 && voxel > 0; ++round) {
        const double excess = static_cast<double>(voxel_means(places, voxel).size()) / wanted;
        if (excess > 0.8 && excess < 1.25) break;
        voxel *= std::sqrt(excess);  // as for a surface
    }
    return voxel;
}

}  // namespace pointcl::icp
