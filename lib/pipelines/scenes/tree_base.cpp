#include "pipelines/scenes/tree_base.hpp"

#include "pipelines/infer/bulk.hpp"
#include "survey/simulate/random.hpp"

namespace pointcl::survey {

Vector3 tree_base(const PointSource& all, const ScenePlan& plan, std::uint64_t points) {
    constexpr double sample_size = 20'000;
    std::vector<Vector3> sample;
    all(all_space, [&](const Records& records) {
        for (const Record& point : records.points) {
            if (Random(point.id).chance(sample_size / static_cast<double>(points + 1)))
                sample.push_back(point.xyz);
        }
        return true;
    });
    if (sample.empty()) return {};

    // The sample misses the tips, which are less far out than its bulk is long.
    const Box bulk = Bulk(sample, 0).box;
    Box box = no_box;
    all(padded(bulk, side(bulk, longest_axis(bulk)) / 2), [&](const Records& records) {
        for (const Record& point : records.points) grow(box, plan.position_of(point.xyz));
        return true;
    });
    return {box.min[0] + side(box, 0) / 2, box.min[1], box.min[2] + side(box, 2) / 2};
}

}  // namespace pointcl::survey
