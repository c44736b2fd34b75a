// The index, and what is computed from it.

#include "search.hpp"

#include <tuple>

#include <nanobind/stl/optional.h>
#include <nanobind/stl/tuple.h>

#include <pointcl/knn.hpp>
#include <pointcl/normals.hpp>
#include <pointcl/outliers.hpp>
#include <pointcl/radius.hpp>
#include <pointcl/thin.hpp>

#include "arrays.hpp"
#include "devices.hpp"

namespace pointcl::python {
namespace {

using Source = Hinted<"numpy.typing.ArrayLike | pointcl.Cloud">;
using Searched = Hinted<"numpy.typing.ArrayLike | pointcl.Cloud | Index">;
using Queries = Hinted<"numpy.typing.ArrayLike | pointcl.Cloud">;

constexpr Vector3 unscaled{1, 1, 1};

/// What turns a Cloud's coordinates into metres. An array has no unit, and takes that of what it meets.
Vector3 scale_of(nb::handle points, const Vector3& otherwise) {
    if (!nb::isinstance(points, nb::module_::import_("pointcl").attr("Cloud"))) return otherwise;
    const nb::object scale = points.attr("metres_per_unit");
    return scale.is_none() ? otherwise : vector3(scale, "the scale");
}

ScaledIndex index_of(nb::handle points, nb::handle device) {
    if (nb::isinstance<ScaledIndex>(points)) {
        if (!device.is_none()) refuse("an Index is on its own device, so no other can be named");
        return nb::cast<ScaledIndex>(points);
    }
    const PointArray array(points, "points");
    const Vector3 scale = scale_of(points, unscaled);
    const Context context = context_for(device);
    return {released([&] { return Index(context, array.view().scaled(scale)); }), scale};
}

template <class Operation>
auto on_index(nb::handle points, nb::handle device, const Operation& operation) {
    const ScaledIndex searched = index_of(points, device);
    return released([&] { return operation(searched.index); });
}

/// Calls search(index, queries), or without any search(index).
template <class Search>
auto on_queries(nb::handle points, nb::handle queries, nb::handle device, const Search& search) {
    if (queries.is_none()) return on_index(points, device, search);
    const PointArray array(queries, "queries");
    const ScaledIndex searched = index_of(points, device);
    const Vector3 scale = scale_of(queries, searched.scale);
    return released([&] { return search(searched.index, array.view().scaled(scale)); });
}

Mask as_mask(const Array& flags) {
    return to_numpy(flags).attr("view")("bool");
}

void bind_index(nb::module_& module) {
    nb::class_<ScaledIndex>(module, "Index",
                            "A search structure on the device, with its own copy of the points.\n\n"
                            "Pass it in place of the points to search them several times.")
        .def(
            "__init__",
            [](ScaledIndex* self, const Source& points, const Where& device) {
                new (self) ScaledIndex(index_of(points, device));
            },
            "points"_a, nb::kw_only(), device_argument(), "From (N, 3) coordinates, or a Cloud.")
        .def("__len__", [](const ScaledIndex& self) { return self.index.size(); })
        .def_prop_ro(
            "valid_points", [](const ScaledIndex& self) { return self.index.valid_points(); },
            "The number of points without NaN or infinity.");
}

void bind_neighbors(nb::module_& module) {
    const auto queries_argument = "queries"_a.none() = nb::none();
    module.def(
        "knn",
        [](const Searched& points, int k, const Queries& queries, std::optional<double> radius,
           const MethodName& method, const Where& device) -> std::tuple<Int32, Float32> {
            const KnnOptions options{k, search_method(method), radius.value_or(KnnOptions().radius)};
            const Neighbors found = on_queries(points, queries, device,
                                               [&](const auto&... sides) { return knn(sides..., options); });
            return {to_numpy(found.indices()), to_numpy(found.distances())};
        },
        "points"_a, "k"_a = 10, nb::kw_only(), queries_argument, "radius"_a = nb::none(), "method"_a = "auto",
        device_argument(),
        "The indices and distances, both (N, k), of the k nearest points, nearest first.\n\n"
        "Without queries, each point's nearest others. What lies beyond `radius` is left out, and\n"
        "short rows end in -1 and infinity. An invalid query's row is -1 and NaN.");
    module.def(
        "radius_search",
        [](const Searched& points, double radius, const Queries& queries,
           const Where& device) -> std::tuple<Int64, Int32, Float32> {
            const NeighborLists found = on_queries(points, queries, device, [&](const auto&... sides) {
                return radius_search(sides..., radius);
            });
            return {to_numpy(found.offsets()), to_numpy(found.indices()), to_numpy(found.distances())};
        },
        "points"_a, "radius"_a, nb::kw_only(), queries_argument, device_argument(),
        "The offsets (N + 1), indices and distances of all neighbours within the radius, inclusive.\n\n"
        "Query i has indices[offsets[i]:offsets[i + 1]], nearest first. Without queries, each point's\n"
        "neighbours are the others.");
    module.def(
        "radius_count",
        [](const Searched& points, double radius, const Queries& queries, const Where& device) -> Int64 {
            return to_numpy(on_queries(points, queries, device,
                                       [&](const auto&... sides) { return radius_count(sides..., radius); }));
        },
        "points"_a, "radius"_a, nb::kw_only(), queries_argument, device_argument(),
        "How many neighbours radius_search() would find for each query.");
}

void bind_measures(nb::module_& module) {
    module.def(
        "density",
        [](const Searched& points, int k, std::optional<double> radius, const MeasureName& measure,
           const MethodName& method, bool distinct, const Where& device) -> Float32 {
            const DensityOptions options = density_options(k, radius, measure, method, distinct);
            return to_numpy(
                on_index(points, device, [&](const Index& index) { return density(index, options); }));
        },
        "points"_a, "k"_a = 10, nb::kw_only(), "radius"_a = nb::none(), "measure"_a.none() = nb::none(),
        "method"_a = "auto", "distinct"_a = false, device_argument(),
        "Each point's density, from its k nearest others; NaN for an invalid point.\n\n"
        "The measures, with r the k-th distance: 'inverse-sum' (the default) is 1 / the sum of the\n"
        "distances, 'spacing' their mean, 'surface' k / (pi r^2), and 'volume' k / (4/3 pi r^3). With a\n"
        "radius, 'surface' (the default) and 'volume' divide the count in the ball. `distinct` counts\n"
        "coincident points once.");
    module.def(
        "normals",
        [](const Searched& points, int k, const Hinted<"numpy.typing.ArrayLike">& viewpoint,
           const Where& device) -> std::tuple<Float32, Float32> {
            const ScaledIndex searched = index_of(points, device);
            NormalOptions options{k};
            if (!viewpoint.is_none()) {
                const Vector3 given = vector3(viewpoint, "viewpoint");
                options.viewpoint = PointView(given).scaled(searched.scale)[0];
            }
            const Normals found = released([&] { return normals(searched.index, options); });
            return {to_numpy(found.directions()), to_numpy(found.curvatures())};
        },
        "points"_a, "k"_a = 10, nb::kw_only(), "viewpoint"_a.none() = nb::none(), device_argument(),
        "The unit normals (N, 3) and curvatures (N) of planes through each point and its k nearest.\n\n"
        "They face the viewpoint, or else up.");
    module.def(
        "statistical_outliers",
        [](const Searched& points, int k, double multiplier, const Where& device) {
            return as_mask(on_index(points, device, [&](const Index& index) {
                return statistical_outliers(index, {k, multiplier});
            }));
        },
        "points"_a, "k"_a = 8, nb::kw_only(), "multiplier"_a = 2.0, device_argument(),
        "True where the mean distance to the k nearest is `multiplier` standard deviations above the mean.");
    module.def(
        "radius_outliers",
        [](const Searched& points, double radius, int min_neighbors, const Where& device) {
            return as_mask(on_index(points, device, [&](const Index& index) {
                return radius_outliers(index, {radius, min_neighbors});
            }));
        },
        "points"_a, "radius"_a, nb::kw_only(), "min_neighbors"_a = 2, device_argument(),
        "True where fewer than `min_neighbors` other points lie within the radius.");
    module.def(
        "voxel_thin",
        [](const Source& points, double voxel_size, const Where& device) -> Int32 {
            const PointArray array(points, "points");
            const Vector3 scale = scale_of(points, unscaled);
            const Context context = context_for(device);
            return to_numpy(
                released([&] { return voxel_thin(context, array.view().scaled(scale), voxel_size); }));
        },
        "points"_a, "voxel_size"_a, nb::kw_only(), device_argument(),
        "The ascending rows of one point for each occupied voxel: the nearest to its centre.");
}

}  // namespace

DensityOptions density_options(int k, std::optional<double> radius, nb::handle measure, nb::handle method,
                               bool distinct) {
    using enum DensityMeasure;
    DensityOptions options{k, {}, search_method(method), radius, distinct};
    if (measure.is_none()) return options;
    options.measure = choose<DensityMeasure>(
        "measure", measure,
        {{"inverse-sum", inverse_sum}, {"spacing", spacing}, {"surface", surface}, {"volume", volume}});
    return options;
}

void bind_search(nb::module_& module) {
    bind_index(module);
    bind_neighbors(module);
    bind_measures(module);
}

}  // namespace pointcl::python
