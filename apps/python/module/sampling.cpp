// The operators of point networks, on one cloud or a batch. In Python, indices count within their own cloud.

#include <tuple>

#include <nanobind/stl/optional.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <pointcl/features.hpp>
#include <pointcl/morton_order.hpp>
#include <pointcl/sampling.hpp>

#include "arrays.hpp"
#include "devices.hpp"

namespace pointcl::python {
namespace {

using Found = std::tuple<Int32, Float32>;

/// How the rows of a result fall into clouds.
struct Layout {
    bool is_batch = false;
    std::size_t clouds = 1;
    Shape each;  ///< The shape of one cloud's result.

    [[nodiscard]] nb::object shaped(const HostArray& array) const {
        Shape shape = each;
        if (is_batch) shape.insert(shape.begin(), clouds);
        return array.object.attr("reshape")(shape);
    }

    /// From rows of a batch whose clouds have `cloud_size` of them.
    [[nodiscard]] nb::object local(const Array& rows, std::size_t cloud_size) const {
        const HostArray array = download(rows);
        const auto values = array.values<std::int32_t>();
        for (std::size_t cloud = 1; cloud < clouds; ++cloud) {
            const std::size_t count = values.size() / clouds;
            const auto first = static_cast<std::int32_t>(cloud * cloud_size);
            for (std::int32_t& row : values.subspan(cloud * count, count)) row -= row < 0 ? 0 : first;
        }
        return shaped(array);
    }

    [[nodiscard]] Found local(const Neighbors& found, std::size_t cloud_size) const {
        return {local(found.indices(), cloud_size), shaped(download(found.distances()))};
    }
};

struct Clouds {
    Clouds(nb::handle given, nb::handle device)
        : points(given, "points", true), context(context_for(device)) {}

    // Floats go in unshifted, as they do into a network, so that ties between distances fall the same way.
    [[nodiscard]] Batch upload() const {
        std::vector<Vector3> origins;
        return points.is_single() ? points.upload_unshifted(context)
                                  : points.upload_shifted(context, origins);
    }
    [[nodiscard]] std::pair<Batch, Batch> upload_with(const PointArray& other) const {
        if (points.is_single() && other.is_single()) return {upload(), other.upload_unshifted(context)};
        std::vector<Vector3> origins;
        return {points.upload_shifted(context, origins), other.upload_shifted(context, origins)};
    }
    [[nodiscard]] std::size_t size() const { return points.cloud_size(); }
    [[nodiscard]] Layout layout(Shape each) const {
        return {points.is_batch(), points.clouds(), std::move(each)};
    }

    [[nodiscard]] PointArray partner(nb::handle given, std::string_view name) const {
        PointArray other(given, name, true);
        if (other.is_batch() != points.is_batch() || other.clouds() != points.clouds()) {
            refuse("points and {} must have the same batch axis, or both none", name);
        }
        return other;
    }

    PointArray points;
    Context context;
};

Int32 sample_farthest(const ArrayLike& points, std::size_t count, std::size_t first, const Where& device) {
    const Clouds clouds(points, device);
    const Array rows = released([&] { return farthest_point_sample(clouds.upload(), count, {first}); });
    return clouds.layout({count}).local(rows, clouds.size());
}

Int32 sample_morton(const ArrayLike& points, std::size_t count, const Where& device) {
    const Clouds clouds(points, device);
    const Array rows = released([&] { return morton_sample(MortonOrder(clouds.upload()), count); });
    return clouds.layout({count}).local(rows, clouds.size());
}

Found upsample_morton(const ArrayLike& points, std::size_t count, const Where& device) {
    const Clouds clouds(points, device);
    const Neighbors found = released([&] { return morton_upsample(MortonOrder(clouds.upload()), count); });
    return clouds.layout({clouds.size(), found.indices().shape()[1]}).local(found, count);
}

Found search_window(const ArrayLike& points, int k, std::optional<std::size_t> window, bool shifted,
                    const Where& device) {
    const Clouds clouds(points, device);
    const auto columns = static_cast<std::size_t>(k);
    const Neighbors found = released([&] {
        return window_knn(MortonOrder(clouds.upload(), {shifted}), window.value_or(4 * columns), {k});
    });
    return clouds.layout({clouds.size(), columns}).local(found, clouds.size());
}

Found search_batch(const ArrayLike& points, const ArrayLike& queries, int k, const Where& device) {
    const Clouds clouds(points, device);
    const PointArray asked = clouds.partner(queries, "queries");
    const Neighbors found = released([&] {
        const auto [batch, others] = clouds.upload_with(asked);
        return knn(batch, others, {k});
    });
    return clouds.layout({asked.cloud_size(), static_cast<std::size_t>(k)}).local(found, clouds.size());
}

Int32 query_balls(const ArrayLike& points, const ArrayLike& centres, double radius, int k,
                  const Where& device) {
    const Clouds clouds(points, device);
    const PointArray asked = clouds.partner(centres, "centres");
    const Array rows = released([&] {
        const auto [batch, others] = clouds.upload_with(asked);
        return ball_query(batch, others, {radius, k});
    });
    return clouds.layout({asked.cloud_size(), static_cast<std::size_t>(k)}).local(rows, clouds.size());
}

Int32 query_balls_in_window(const ArrayLike& points, const ArrayLike& centre_rows, double radius, int k,
                            std::optional<std::size_t> window, bool shifted, const Where& device) {
    const Clouds clouds(points, device);
    const HostArray given = HostArray::converted(centre_rows, DataType::int32, "centre_rows");
    const std::size_t count = given.shape.empty() ? 0 : given.shape.back();
    if (given.shape != (clouds.points.is_batch() ? Shape{clouds.points.clouds(), count} : Shape{count})) {
        refuse("centre_rows must have the shape (M), or (B, M) for a batch of B clouds");
    }
    std::vector<std::int32_t> rows;
    for (const std::int32_t row : given.values<const std::int32_t>()) {
        if (row < -1 || std::cmp_greater_equal(row, clouds.size())) {
            refuse("centre_rows has {}, and a cloud has {} points", row, clouds.size());
        }
        rows.push_back(row < 0 ? row : row + static_cast<std::int32_t>(rows.size() / count * clouds.size()));
    }
    const auto columns = static_cast<std::size_t>(k);
    const Array found = released([&] {
        return window_ball_query(MortonOrder(clouds.upload(), {shifted}),
                                 Array::upload(clouds.context, rows, {clouds.points.clouds(), count}),
                                 window.value_or(4 * columns), {radius, k});
    });
    return clouds.layout({count, columns}).local(found, clouds.size());
}

Found search_features(const ArrayLike& features, int k, const Where& device) {
    HostArray array = centred_floats(features, "features");
    const Shape shape = array.shape;
    if (shape.size() != 2 && shape.size() != 3) refuse("features must have the shape (N, C) or (B, N, C)");
    const std::size_t size = shape[shape.size() - 2];
    const Layout layout{
        shape.size() == 3, shape.size() == 3 ? shape[0] : 1, {size, static_cast<std::size_t>(k)}};
    array.shape = {layout.clouds * size, shape.back()};
    const Context context = context_for(device);
    return layout.local(
        released([&] {
            return feature_knn(array.upload<float>(context), {k, equal_offsets(layout.clouds, size)});
        }),
        size);
}

}  // namespace

void bind_sampling(nb::module_& module) {
    module.def(
        "farthest_point_sample", sample_farthest, "points"_a, "count"_a, nb::kw_only(), "first"_a = 0,
        device_argument(),
        "The rows of `count` points of (N, 3) or (B, N, 3), each the farthest from those before it.\n\n"
        "It starts at the row `first`. A cloud that runs out of valid points ends in -1.");
    module.def("morton_sample", sample_morton, "points"_a, "count"_a, nb::kw_only(), device_argument(),
               "The rows of `count` points of (N, 3) or (B, N, 3), at even steps along a Morton curve.");
    module.def(
        "morton_upsample", upsample_morton, "points"_a, "count"_a, nb::kw_only(), device_argument(),
        "For each point, the indices and distances of the 3 nearest of the 4 samples around it on the\n"
        "curve. The indices count the samples of morton_sample(points, count).");
    module.def(
        "window_knn", search_window, "points"_a, "k"_a = 10, nb::kw_only(), "window"_a = nb::none(),
        "shifted"_a = false, device_argument(),
        "Approximate knn() of (N, 3) or (B, N, 3): the indices and distances of each point's k nearest\n"
        "among the `window` others around it on a Morton curve, by default 4 k.\n\n"
        "`shifted` also searches a second curve, whose seams lie elsewhere.");
    module.def(
        "batch_knn", search_batch, "points"_a, "queries"_a, "k"_a = 10, nb::kw_only(), device_argument(),
        "The indices and distances (B, M, k) of the points (B, N, 3) nearest to the queries (B, M, 3).\n\n"
        "It builds no index, and is meant for many small clouds.");
    module.def("ball_query", query_balls, "points"_a, "centres"_a, "radius"_a, "k"_a = 32, nb::kw_only(),
               device_argument(),
               "PointNet++'s grouping of (N, 3) or (B, N, 3): the k lowest rows within the radius of each "
               "centre.\n\n"
               "Spare slots repeat the first, and an empty ball is all -1.");
    module.def(
        "window_ball_query", query_balls_in_window, "points"_a, "centre_rows"_a, "radius"_a, "k"_a = 32,
        nb::kw_only(), "window"_a = nb::none(), "shifted"_a = false, device_argument(),
        "Approximate ball_query() around the points that `centre_rows` names, among the `window` others\n"
        "around each on a Morton curve, by default 4 k.");
    module.def("feature_knn", search_features, "features"_a, "k"_a = 20, nb::kw_only(), device_argument(),
               "The indices and distances of each row's k nearest other rows, in (N, C) or (B, N, C).");
}

}  // namespace pointcl::python
