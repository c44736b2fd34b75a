#include "networks.hpp"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <pointcl/infer_job.hpp>

#include "arrays.hpp"
#include "devices.hpp"

namespace pointcl::python {
namespace {

using Loaded = Resident<Network>;
using Categories = std::variant<int, std::vector<int>>;

const char* task_name(const Model& model) {
    if (model.info().task == Task::classification) return "classification";
    return model.info().task == Task::part_segmentation ? "part_segmentation" : "semantic_segmentation";
}

std::vector<std::string> category_names(const Model& model) {
    std::vector<std::string> names;
    names.reserve(model.info().categories.size());
    for (const Category& category : model.info().categories) names.push_back(category.name);
    return names;
}

std::vector<std::string> channel_names(const Model& model) {
    constexpr std::array names{"position", "normal", "colour", "room_position"};
    std::vector<std::string> found(model.info().preprocessing.channels.size());
    std::ranges::transform(model.info().preprocessing.channels, found.begin(),
                           [&](InputChannels kind) { return names.at(static_cast<std::size_t>(kind)); });
    return found;
}

Float32 run_dense(const Loaded& network, const ArrayLike& input,
                  const std::optional<Categories>& categories) {
    const HostArray array = floats(input, "input");
    InferOptions options;
    if (categories) {
        const int* all = std::get_if<int>(&*categories);
        options.categories = all ? std::vector{*all} : std::get<1>(*categories);
    }
    return to_numpy(
        released([&] { return infer(network.thing, array.upload<float>(network.context), options); }));
}

Float32 run_sparse(const Loaded& network, const Resident<Sites>& sites, const ArrayLike& features,
                   std::uint64_t seed) {
    const HostArray array = floats(features, "features");
    return to_numpy(released([&] {
        return infer(network.thing, sites.thing, array.upload<float>(network.context), {.seed = seed});
    }));
}

void bind_model(nb::module_& module) {
    nb::class_<Model>(module, "Model", "A network's layers and weights, as a safetensors file holds them.")
        .def(
            "__init__",
            [](Model* self, const std::filesystem::path& path) {
                new (self) Model(released([&] { return Model(path); }));
            },
            "path"_a, "Reads a model file. A PyTorch pickle is refused, and never run.")
        .def_static(
            "from_bytes",
            [](const nb::bytes& data) {
                const std::string_view bytes(data.c_str(), data.size());
                return released([&] { return Model::from_bytes(bytes); });
            },
            "data"_a, "The same from a file's bytes.")
        .def_static(
            "airborne", [] { return released([] { return survey::airborne_model(); }); },
            "The built-in segmenter of airborne scans into ground, vegetation and buildings.")
        .def_prop_ro(
            "architecture", [](const Model& model) { return model.info().architecture; },
            "'pointnet2', 'dgcnn' or 'sparse'.")
        .def_prop_ro("task", task_name, "'classification', 'part_segmentation' or 'semantic_segmentation'.")
        .def_prop_ro("input_channels", [](const Model& model) { return model.info().input_channels; })
        .def_prop_ro(
            "classes", [](const Model& model) { return model.info().classes; }, "A name for each output.")
        .def_prop_ro("categories", category_names, "The kinds of shape that a part segmenter knows.");
}

/// What pointcl.torch needs to rebuild a model.
void bind_structure(nb::module_& module) {
    nb::class_<SamplingLevel>(module, "SamplingLevel")
        .def_ro("centres", &SamplingLevel::centres)
        .def_ro("radii", &SamplingLevel::radii)
        .def_ro("k", &SamplingLevel::k);
    nb::class_<Approximation>(module, "Approximation")
        .def_ro("morton_sampling", &Approximation::morton_sampling)
        .def_ro("morton_upsampling", &Approximation::morton_upsampling)
        .def_ro("window", &Approximation::window)
        .def_ro("shifted", &Approximation::shifted)
        .def_ro("reuse", &Approximation::reuse);
    module.def("levels_of", [](const Model& model) { return model.info().levels; });
    module.def("graph_of",
               [](const Model& model) { return std::pair(model.info().k, model.info().graph_channel); });
    module.def("channels_of", channel_names);
    module.def("parse_approximations",
               [](const Model& model, const std::string& text) { return parse_approximations(model, text); });
}

}  // namespace

void bind_networks(nb::module_& module) {
    bind_model(module);
    bind_structure(module);
    nb::class_<Loaded>(module, "Network",
                       "A model's weights on a device. Call it with the network's own input.")
        .def(
            "__init__",
            [](Loaded* self, const Model& model, const std::optional<std::string>& approximate,
               const Where& device) {
                const Context context = context_for(device);
                new (self) Loaded{context, released([&] {
                                      return Network(context, model, network_options(model, approximate));
                                  })};
            },
            "model"_a, nb::kw_only(), "approximate"_a = nb::none(), device_argument(),
            "`approximate` is 'exact', 'edgepc', or a list such as '1:sample+window=64,2:window'; by\n"
            "default what the model's file asks for.")
        .def("__call__", run_sparse, "sites"_a, "features"_a, nb::kw_only(), "seed"_a = 0,
             "A sparse network's logits: (clouds, classes) from a classifier, or a row for each site.")
        .def("__call__", run_dense, "input"_a, nb::kw_only(), "categories"_a = nb::none(),
             "PointNet++'s log-probabilities or DGCNN's logits, for (N, C) or (B, N, C): (classes) from a\n"
             "classifier and (N, classes) from a segmenter, after B. A part segmenter needs the number of\n"
             "each cloud's category, or one for all.");
}

}  // namespace pointcl::python
