// Sites, rule books and single sparse layers.

#include <tuple>

#include <nanobind/stl/optional.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <pointcl/convolution.hpp>
#include <pointcl/voxels.hpp>

#include "arrays.hpp"
#include "devices.hpp"

namespace pointcl::python {
namespace {

using Rules = Resident<RuleBook>;
using Axes = std::variant<int, PerAxis>;
using MaybeArray = Hinted<"numpy.typing.ArrayLike">;
using LatticeName = Hinted<"typing.Literal['cubic', 'tetrahedral']">;
using OutputName = Hinted<"typing.Literal['reached', 'submanifold', 'floored']">;
using ReductionName = Hinted<"typing.Literal['mean', 'sum', 'first']">;

PerAxis per_axis(const Axes& axes) {
    const int* all = std::get_if<int>(&axes);
    return all ? PerAxis{*all} : std::get<PerAxis>(axes);
}

SiteGrid grid_of(std::size_t dimensions, nb::handle lattice, const std::optional<Axes>& size) {
    using enum Lattice;
    return {dimensions, choose<Lattice>("lattice", lattice, {{"cubic", cubic}, {"tetrahedral", tetrahedral}}),
            size ? per_axis(*size) : PerAxis{}};
}

std::optional<HostArray> floats_if_given(nb::handle values, std::string_view name) {
    return values.is_none() ? std::nullopt : std::optional(floats(values, name));
}

std::optional<Array> upload_if_given(const std::optional<HostArray>& values, const Context& context) {
    return values ? std::optional(values->upload<float>(context)) : std::nullopt;
}

void make_sites(Resident<Sites>* self, const ArrayLike& coordinates, const std::optional<Axes>& size,
                const LatticeName& lattice, const MaybeArray& offsets, const Where& device) {
    const HostArray array = HostArray::converted(coordinates, DataType::int32, "coordinates");
    if (array.shape.size() != 2) refuse("coordinates must have the shape (N, dimensions)");
    const SiteGrid grid = grid_of(array.shape[1], lattice, size);
    Offsets starts;
    if (!offsets.is_none()) {
        const HostArray given = HostArray::converted(offsets, DataType::int64, "offsets");
        starts.assign(given.values<std::int64_t>().begin(), given.values<std::int64_t>().end());
    }
    const Context context = context_for(device);
    new (self) Resident<Sites>{
        context, released([&] { return Sites(array.upload<std::int32_t>(context), grid, starts); })};
}

void make_rules(Rules* self, const Resident<Sites>& sites, const Axes& size, const Axes& stride,
                const Axes& padding, const Axes& dilation, const OutputName& output) {
    using enum OutputSites;
    const Filter filter{
        per_axis(size), per_axis(stride), per_axis(padding), per_axis(dilation),
        choose<OutputSites>("sites", output,
                            {{"reached", reached}, {"submanifold", submanifold}, {"floored", floored}})};
    new (self) Rules{sites.context, released([&] { return RuleBook(sites.thing, filter); })};
}

Rules fractional_rules(const Resident<Sites>& sites, const Axes& output_size, std::uint64_t seed) {
    return {sites.context, released([&] {
                return RuleBook(sites.thing, FractionalFilter{per_axis(output_size), seed});
            })};
}

std::tuple<Resident<Sites>, Float32, Int32> voxelize_points(const ArrayLike& points, double voxel_size,
                                                            const MaybeArray& features,
                                                            const ReductionName& reduction,
                                                            const MaybeArray& origin,
                                                            const std::optional<Axes>& size,
                                                            const LatticeName& lattice, const Where& device) {
    const PointArray clouds(points, "points", true);
    std::optional<HostArray> values = floats_if_given(features, "features");
    if (values && clouds.is_batch()) {
        const Shape shape = values->shape;
        if (shape.size() != 3 || shape[0] != clouds.clouds()) refuse("a batch's features must be (B, N, C)");
        values->shape = {shape[0] * shape[1], shape[2]};
    }
    const Placement placement{grid_of(3, lattice, size), voxel_size,
                              origin.is_none() ? Vector3{} : vector3(origin, "origin")};
    using enum Reduction;
    const auto how =
        choose<Reduction>("reduction", reduction, {{"mean", mean}, {"sum", sum}, {"first", first}});
    const Context context = context_for(device);
    const Voxels voxels = released([&] {
        const Batch batch = clouds.is_single() ? clouds.upload_unshifted(context)
                                               : Batch(Points(context, clouds.view()),
                                                       equal_offsets(clouds.clouds(), clouds.cloud_size()));
        return voxelize(batch, placement, {upload_if_given(values, context), how});
    });
    nb::object site_of_point = to_numpy(*voxels.site_of_point);
    if (clouds.is_batch())
        site_of_point = site_of_point.attr("reshape")(clouds.clouds(), clouds.cloud_size());
    return {{context, voxels.sites}, to_numpy(voxels.features), site_of_point};
}

Float32 forward(const Rules& rules, const ArrayLike& features, const ArrayLike& weights,
                const MaybeArray& bias) {
    const HostArray input = floats(features, "features");
    const HostArray kernel = floats(weights, "weights");
    const std::optional<HostArray> added = floats_if_given(bias, "bias");
    const Context& context = rules.context;
    return to_numpy(released([&] {
        return convolve(rules.thing, {input.upload<float>(context)}, kernel.upload<float>(context),
                        {upload_if_given(added, context)})
            .active;
    }));
}

std::tuple<Float32, Float32, Float32> backward(const Rules& rules, const ArrayLike& features,
                                               const ArrayLike& weights, const ArrayLike& gradient) {
    const HostArray input = floats(features, "features");
    const HostArray kernel = floats(weights, "weights");
    const HostArray above = floats(gradient, "gradient");
    const Context& context = rules.context;
    const ConvolutionGradients found = released([&] {
        return convolve_backward(rules.thing, {input.upload<float>(context)}, kernel.upload<float>(context),
                                 {above.upload<float>(context)});
    });
    return {to_numpy(found.input.active), to_numpy(found.weights), to_numpy(found.bias)};
}

Float32 pool(const Rules& rules, const ArrayLike& features) {
    const HostArray input = floats(features, "features");
    return to_numpy(
        released([&] { return max_pool(rules.thing, {input.upload<float>(rules.context)}).active; }));
}

Float32 pool_backward(const Rules& rules, const ArrayLike& features, const ArrayLike& gradient) {
    const HostArray input = floats(features, "features");
    const HostArray above = floats(gradient, "gradient");
    const Context& context = rules.context;
    return to_numpy(released([&] {
        return max_pool_backward(rules.thing, {input.upload<float>(context)}, {above.upload<float>(context)})
            .active;
    }));
}

void bind_sites(nb::module_& module) {
    using Self = Resident<Sites>;
    nb::class_<Self>(module, "Sites", "The active sites of a lattice: row i of their features is site i's.")
        .def("__init__", make_sites, "coordinates"_a, nb::kw_only(), "size"_a = nb::none(),
             "lattice"_a = "cubic", "offsets"_a.none() = nb::none(), device_argument(),
             "From integers (N, 2 to 4), with no site twice in a cloud.\n\n"
             "With a size, coordinates run from 0 to size - 1. Cloud i of a batch has the rows from\n"
             "offsets[i] up to offsets[i + 1].")
        .def("__len__", [](const Self& self) { return self.thing.size(); })
        .def_prop_ro(
            "coordinates",
            [](const Self& self) -> Int32 {
                return to_numpy(released([&] { return self.thing.coordinates(); }));
            },
            "A copy, (N, dimensions).")
        .def_prop_ro(
            "offsets", [](const Self& self) { return self.thing.offsets(); },
            "Where each cloud starts, and N.")
        .def_prop_ro(
            "size", [](const Self& self) { return self.thing.grid().size; },
            "Of the grid on each axis; empty if it has no bounds.");
    module.def(
        "voxelize", voxelize_points, "points"_a, "voxel_size"_a, "features"_a.none() = nb::none(),
        nb::kw_only(), "reduction"_a = "mean", "origin"_a.none() = nb::none(), "size"_a = nb::none(),
        "lattice"_a = "cubic", device_argument(),
        "The sites that points (N, 3) or (B, N, 3) occupy, their features, and each point's site or -1.\n\n"
        "Site c covers origin + [c, c + 1) * voxel_size. Without features, each site has the feature 1.\n"
        "A batch shares one grid, and is rounded to float32 about its middle: centre clouds that lie far "
        "apart.");
}

void bind_rules(nb::module_& module) {
    nb::class_<Rules>(module, "RuleBook", "Which input site each tap of each output site reads.")
        .def("__init__", make_rules, "input"_a, "size"_a = 3, nb::kw_only(), "stride"_a = 1, "padding"_a = 0,
             "dilation"_a = 1, "sites"_a = "reached",
             "Output site o reads o * stride - padding + tap * dilation, with the taps in C order.\n\n"
             "The output's sites are all that are 'reached', as in spconv; the input's, for a centred\n"
             "'submanifold' filter; or the input's divided by the stride and 'floored', as in "
             "MinkowskiEngine.")
        .def_static("fractional", fractional_rules, "input"_a, "output_size"_a, nb::kw_only(), "seed"_a = 0,
                    "The regions of fractional max pooling, on a bounded cubic grid.")
        .def_prop_ro("input",
                     [](const Rules& self) {
                         return Resident<Sites>{self.context, self.thing.input()};
                     })
        .def_prop_ro("output",
                     [](const Rules& self) {
                         return Resident<Sites>{self.context, self.thing.output()};
                     })
        .def_prop_ro("taps", [](const Rules& self) { return self.thing.taps(); })
        .def(
            "rows",
            [](const Rules& self) -> Int32 { return to_numpy(released([&] { return self.thing.rows(); })); },
            "(outputs, taps): the row of the input that each tap reads, or -1.")
        .def(
            "inverse",
            [](const Rules& self) {
                return Rules{self.context, released([&] { return self.thing.inverse(); })};
            },
            "The same pairs backwards: the rule book of an inverse convolution.");
}

}  // namespace

void bind_sparse(nb::module_& module) {
    bind_sites(module);
    bind_rules(module);
    module.def("convolve", forward, "rules"_a, "features"_a, "weights"_a, "bias"_a.none() = nb::none(),
               "The output's features, from features (sites, inputs) and weights (taps, inputs, outputs).");
    module.def("convolve_backward", backward, "rules"_a, "features"_a, "weights"_a, "gradient"_a,
               "The gradients of the features, the weights and the bias, from that of convolve()'s result.");
    module.def("max_pool", pool, "rules"_a, "features"_a,
               "The greatest value that each output site reads, in each channel; 0 if it reads none.");
    module.def("max_pool_backward", pool_backward, "rules"_a, "features"_a, "gradient"_a,
               "The gradient of the features, from that of max_pool()'s result.");
}

}  // namespace pointcl::python
