#include "spatial/duplicates.hpp"

#include <fmt/core.h>

#include "primitives/scan.hpp"
#include "runtime/array.hpp"
#include "spatial/curve_order.hpp"

namespace pointcl {
namespace {

Kernel duplicates_kernel(Runtime& runtime, std::string_view name) {
    return runtime.kernel({"spatial/duplicates.cl", fmt::format("-DCELL_POINTS={}", cell_points)}, name);
}

}  // namespace

DistinctPoints::DistinctPoints(Runtime& runtime, const Leaves& all) : runtime_(runtime), all_(all) {
    if (all.size == 0) return;
    const std::size_t marks = all.valid + 1;
    ranks_ = runtime.allocate(marks * sizeof(std::uint32_t));
    runtime.launch(duplicates_kernel(runtime, "mark_distinct"), divide_up(marks, runtime.tuning().lanes),
                   {all.coordinates, all.valid, ranks_});
    exclusive_scan(runtime, ranks_, marks);
    size_ = runtime.download<std::uint32_t>(ranks_, 1, all.valid).front();
}

Tree DistinctPoints::tree() const {
    const Leaves kept{allocate_leaves(runtime_, size_), runtime_.allocate(size_ * sizeof(std::uint32_t)),
                      size_, size_};
    runtime_.launch(duplicates_kernel(runtime_, "keep_distinct"), all_.valid + leaf_points,
                    {all_.coordinates, all_.valid, ranks_, kept.coordinates, kept.rows});
    return build_tree(runtime_, kept);
}

Buffer DistinctPoints::spread(const Buffer& values) const {
    Buffer result = runtime_.allocate(all_.size * sizeof(float));
    runtime_.launch(duplicates_kernel(runtime_, "spread_to_copies"), all_.size,
                    {all_.coordinates, all_.rows, all_.valid, all_.size, ranks_, values, result});
    return result;
}

Buffer DistinctPoints::copies() const {
    Buffer marks = runtime_.allocate(all_.size);
    runtime_.launch(duplicates_kernel(runtime_, "mark_copies"), all_.size,
                    {all_.rows, all_.valid, all_.size, ranks_, marks});
    return marks;
}

Array mark_duplicates(const Index& index) {
    const IndexParts& parts = parts_of(index);
    Runtime& runtime = runtime_of(parts.context);
    Buffer marks =
        runtime.stage("duplicates", [&] { return DistinctPoints(runtime, parts.tree.leaves).copies(); });
    return make_array({parts.context, DataType::uint8, {index.size()}, std::move(marks)});
}

std::size_t count_duplicates(const Index& index) {
    const IndexParts& parts = parts_of(index);
    Runtime& runtime = runtime_of(parts.context);
    return runtime.stage("duplicates", [&] {
        return index.valid_points() - DistinctPoints(runtime, parts.tree.leaves).size();
    });
}

}  // namespace pointcl
