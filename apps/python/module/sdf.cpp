#include <tuple>

#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <pointcl/sdf.hpp>

#include "arrays.hpp"
#include "devices.hpp"

namespace pointcl::python {
namespace {

using Objects = std::variant<SceneObject, Scene>;
using SignName = Hinted<"typing.Literal['solid', 'sheet', 'none']">;
using Samples = std::variant<std::size_t, std::array<std::size_t, 3>>;

Scene scene_of(const Objects& objects) {
    const auto* one = std::get_if<SceneObject>(&objects);
    return one ? Scene{*one} : std::get<Scene>(objects);
}

SdfOptions options_of(nb::handle sign, std::optional<double> band) {
    using enum SdfSign;
    return {.sign = choose<SdfSign>("sign", sign, {{"solid", solid}, {"sheet", sheet}, {"none", none}}),
            .band = band.value_or(SdfOptions().band)};
}

void make_surface(SceneObject* self, const ArrayLike& vertices, const ArrayLike& triangles,
                  const Where& device) {
    const PointArray points(vertices, "vertices");
    const HostArray rows = HostArray::converted(triangles, DataType::int32, "triangles");
    if (rows.shape.size() != 2 || rows.shape[1] != 3) refuse("triangles must have the shape (T, 3)");
    const Context context = context_for(device);
    new (self)
        SceneObject{released([&] { return Surface(context, points.view(), rows.values<const Triangle>()); })};
}

SceneObject moved(const SceneObject& object, const ArrayLike& matrix) {
    const HostArray array = HostArray::converted(matrix, DataType::float64, "matrix");
    const auto rows = array.values<const std::array<double, 4>>();
    if (array.shape != Shape{4, 4} || rows[3] != std::array<double, 4>{0, 0, 0, 1}) {
        refuse("matrix must be 4 x 4, with the last row 0, 0, 0, 1");
    }
    Pose pose;
    for (std::size_t i = 0; i < 3; ++i) {
        pose.rotation[i] = {rows[i][0], rows[i][1], rows[i][2]};
        pose.translation[i] = rows[i][3];
    }
    return {object.surface, pose * object.pose};
}

SignedDistances at_points(const Objects& surfaces, nb::handle points, const SdfOptions& options) {
    const PointArray array(points, "points");
    return released([&] { return signed_distance(scene_of(surfaces), array.view(), options); });
}

Float32 on_grid(const Objects& surfaces, const Samples& shape, const ArrayLike& min, const ArrayLike& max,
                const SignName& sign, std::optional<double> band) {
    const auto* side = std::get_if<std::size_t>(&shape);
    const Grid grid{{vector3(min, "min"), vector3(max, "max")},
                    side ? std::array{*side, *side, *side} : std::get<1>(shape)};
    const SdfOptions options = options_of(sign, band);
    return to_numpy(released([&] { return signed_distance(scene_of(surfaces), grid, options); }).distances());
}

std::tuple<Float32, Float32, Float64, Int32, Int32> closest(const Objects& surfaces, const ArrayLike& points,
                                                            const SignName& sign,
                                                            std::optional<double> band) {
    SdfOptions options = options_of(sign, band);
    options.gradients = options.closest_points = options.triangles = options.objects = true;
    const SignedDistances found = at_points(surfaces, points, options);
    return {to_numpy(found.distances()), to_numpy(found.gradients()),
            to_numpy(found.closest_points()) + to_numpy(DataType::float64, {3}, found.origin().data()),
            to_numpy(found.triangles()), to_numpy(found.objects())};
}

}  // namespace

void bind_sdf(nb::module_& module) {
    nb::class_<SceneObject>(module, "Surface", "A mesh on the device, ready for distance queries.")
        .def("__init__", make_surface, "vertices"_a, "triangles"_a, nb::kw_only(), device_argument(),
             "From vertices (V, 3) and triangles (T, 3), as read_mesh() gives them.")
        .def("moved", moved, "matrix"_a, "The surface after a rigid 4 x 4 motion. Nothing is rebuilt.")
        .def_prop_ro(
            "closed", [](const SceneObject& self) { return self.surface.facts().closed; },
            "It has no rim, so inside and outside are exact.")
        .def_prop_ro(
            "convex", [](const SceneObject& self) { return self.surface.facts().convex; },
            "It is one closed, convex body.");

    module.def(
        "signed_distance",
        [](const Objects& surfaces, const ArrayLike& points, const SignName& sign, std::optional<double> band)
            -> Float32 { return to_numpy(at_points(surfaces, points, options_of(sign, band)).distances()); },
        "surfaces"_a, "points"_a, nb::kw_only(), "sign"_a = "solid", "band"_a = nb::none(),
        "The exact distance from each of (N, 3) points to a surface, or the least to several.\n\n"
        "It is negative inside a 'solid', or behind a 'sheet' such as terrain. `band` cuts distances\n"
        "off at plus and minus itself, which saves time.");
    module.def("signed_distance_grid", on_grid, "surfaces"_a, "shape"_a, "min"_a, "max"_a, nb::kw_only(),
               "sign"_a = "solid", "band"_a = nb::none(),
               "signed_distance() at (nx, ny, nz) even samples of a box, with both of its corners included.");
    module.def("closest_points", closest, "surfaces"_a, "points"_a, "sign"_a, "band"_a.none(),
               "The members of SignedDistances, in their order.");
}

}  // namespace pointcl::python
