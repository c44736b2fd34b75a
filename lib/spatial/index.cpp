#include "spatial/index.hpp"

#include "core/fail.hpp"
#include "runtime/array.hpp"
#include "spatial/bounds.hpp"
#include "spatial/curve_order.hpp"

namespace pointcl {
namespace {

constexpr std::size_t point_bytes = 3 * sizeof(float);
constexpr std::size_t node_bytes = 48 * sizeof(float);

/// The peak is in the sort: two sets of pairs (24 bytes a point), the order (4) and small tables (4). The
/// finished index takes 20, which leaves room for any search to work in pieces.
std::size_t sorting_bytes(std::size_t points) {
    return points == 0 ? 0 : 32 * points + (1 << 20);
}

std::string purpose(std::size_t points) {
    return fmt::format("an index of {} points", points);
}

Points upload_if_it_fits(const Context& context, const PointView& points) {
    require_int32_rows(points.size(), "Index");
    runtime_of(context).require_memory(points.size() * point_bytes + sorting_bytes(points.size()),
                                       purpose(points.size()));
    return {context, points};
}

}  // namespace

Buffer allocate_leaves(Runtime& runtime, std::size_t points) {
    return runtime.allocate(round_up(points, leaf_points) * point_bytes);
}

Leaves sort_into_leaves(const Points& points, const Vector3& origin) {
    Runtime& runtime = runtime_of(context_of(points.xyz()));
    const std::size_t count = points.size();
    if (count == 0) return {};
    runtime.require_memory(sorting_bytes(count), purpose(count));
    Float4 shift{};
    for (std::size_t axis = 0; axis < 3; ++axis)
        shift[axis] = static_cast<float>(points.origin()[axis] - origin[axis]);

    const Buffer rows = device_buffer(points.xyz());
    const CurveOrder order = curve_order(runtime, rows, {0, static_cast<std::uint32_t>(count)});
    Leaves leaves{allocate_leaves(runtime, count), order.rows, count, order.valid};
    const std::size_t padded = round_up(count, leaf_points);
    runtime.launch(runtime.kernel(index_program(), "fill_leaves"), padded,
                   {rows, order.rows, order.valid, padded, shift, leaves.coordinates});
    return leaves;
}

Tree build_tree(Runtime& runtime, const Leaves& leaves) {
    if (leaves.valid == 0) return {leaves};
    std::vector<std::size_t> widths{divide_up(leaves.valid, leaf_points)};
    std::vector<std::uint32_t> starts{0};
    do {
        widths.push_back(divide_up(widths.back(), 8));
        starts.push_back(static_cast<std::uint32_t>(starts.back() + widths.back()));
    } while (widths.back() > 1);

    Tree tree{leaves, runtime.allocate(starts.back() * node_bytes), runtime.upload(starts),
              widths.size() - 1};
    for (std::size_t level = 0; level < tree.levels; ++level) {
        runtime.launch(runtime.kernel(index_program(), "fill_boxes"), 8 * widths[level + 1],
                       {leaves.coordinates, level == 0, level == 0 ? 0 : starts[level - 1], widths[level],
                        starts[level], tree.nodes});
    }
    return tree;
}

Index::Index(const Context& context, const PointView& points) : Index(upload_if_it_fits(context, points)) {}

Index::Index(const Points& points) {
    const Context& context = context_of(points.xyz());
    Runtime& runtime = runtime_of(context);
    Tree tree = runtime.stage("index",
                              [&] { return build_tree(runtime, sort_into_leaves(points, points.origin())); });
    impl_ = std::make_shared<const Impl>(Impl{context, points.origin(), std::move(tree)});
}

std::size_t Index::size() const {
    return impl_->tree.leaves.size;
}
std::size_t Index::valid_points() const {
    return impl_->tree.leaves.valid;
}
const Vector3& Index::origin() const {
    return impl_->origin;
}

}  // namespace pointcl
