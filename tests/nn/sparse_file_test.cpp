#include <doctest/doctest.h>

#include <pointcl/training.hpp>

#include "nn/described_networks.hpp"
#include "support/contexts.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace pointcl::test {
namespace {

using nlohmann::json;

template <class Change>
void check_refused(const Change& change, std::initializer_list<std::string> words,
                   ErrorCode code = ErrorCode::invalid_data, DescribedNetwork network = spconv_network()) {
    change(network);
    check_error([&] { Model::from_bytes(network.bytes()); }, code, words);
}

void check_layer_refused(std::size_t index, const char* changes, std::initializer_list<std::string> words,
                         ErrorCode code = ErrorCode::invalid_data) {
    CAPTURE(changes);
    check_refused([&](DescribedNetwork& n) { n.layer(index).merge_patch(json::parse(changes)); }, words,
                  code);
}

/// The places of all values in a JSON document, its containers among them.
void collect_places(const json& value, const json::json_pointer& place,
                    std::vector<json::json_pointer>& places) {
    if (!place.empty()) places.push_back(place);
    if (!value.is_structured()) return;
    for (const auto& item : value.items()) collect_places(item.value(), place / item.key(), places);
}

TEST_CASE("a sparse model comes back from its file as it was") {
    const SparseInput input{.source = SparseSource::frames,
                            .grid = {4, Lattice::tetrahedral},
                            .scale = 7.5,
                            .voxel_size = 0.1,
                            .threshold = 0.12,
                            .axes = "z,y,x",
                            .features = {"one", "field:\"h\u00F6he\""},
                            .codes = {{2}, {3, 4, -5}},
                            .rotation = Rotation::about_z};
    const std::vector<std::string> classes{"sol", "v\u00E9g\u00E9tation </script>"};
    const Model made = make_model(
        {.notation = "4C2-MP3/2-5C2-output", .input_channels = 2, .classes = classes, .input = input});
    const TempFolder folder;
    made.save(folder / "made.safetensors");
    const ModelInfo info = Model(folder / "made.safetensors").info();
    CHECK(info.task == Task::classification);
    CHECK(info.input_channels == 2);
    CHECK(info.classes == classes);
    CHECK(info.sparse->grid == SiteGrid{4, Lattice::tetrahedral, {6, 6, 6, 6}});
    const auto settings = [](const SparseInput& of) {
        return std::tie(of.source, of.scale, of.voxel_size, of.threshold, of.axes, of.features, of.codes,
                        of.rotation);
    };
    CHECK((settings(*info.sparse) == settings(input)));

    for (const Model& model :
         {made, spconv_network().model(), minkowski_network().model(),
          make_model({.notation = "unet:4-5-6", .classes = classes}),
          make_model({.notation = "4C3/2-FMP-4C2-output", .classes = classes, .batch_norm = false})}) {
        model.save(folder / "made.safetensors");
        CHECK((load(folder / "made.safetensors") == model.bytes()));
        CHECK((Model(folder / "made.safetensors").bytes() == model.bytes()));
    }
    CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
}

TEST_CASE("a sparse model's file of version 1 keeps its bytes and its meaning") {
    const std::string header =
        R"({"__metadata__":{"pointcl":"{\"classes\":[\"yes\",\"no\"],\"sparse\":{\"ground_state\":true,\"in)"
        R"(put\":{\"axes\":\"x,y,z\",\"channels\":1,\"dimensions\":2,\"lattice\":\"cubic\",\"scale\":2.0,\")"
        R"(size\":2,\"source\":\"shape\"},\"layers\":[{\"channels\":1,\"name\":\"conv\",\"size\":2,\"stride)"
        R"(\":1,\"type\":\"convolution\"},{\"eps\":0.25,\"name\":\"norm\",\"type\":\"batch_norm\"},{\"name\)"
        R"(":\"relu\",\"slope\":0,\"type\":\"relu\"},{\"channels\":2,\"name\":\"output\",\"type\":\"linear\)"
        R"("},{\"name\":\"scores\",\"type\":\"output\"}],\"layout\":\"pointcl\"},\"version\":1}"},"conv.bia)"
        R"(s":{"data_offsets":[0,4],"dtype":"F32","shape":[1]},"conv.weight":{"data_offsets":[4,20],"dtype")"
        R"(:"F32","shape":[4,1,1]},"norm.bias":{"data_offsets":[20,24],"dtype":"F32","shape":[1]},"norm.run)"
        R"(ning_mean":{"data_offsets":[24,28],"dtype":"F32","shape":[1]},"norm.running_var":{"data_offsets")"
        R"(:[28,32],"dtype":"F32","shape":[1]},"norm.weight":{"data_offsets":[32,36],"dtype":"F32","shape":)"
        R"([1]},"output.bias":{"data_offsets":[36,44],"dtype":"F32","shape":[2]},"output.weight":{"data_off)"
        R"(sets":[44,52],"dtype":"F32","shape":[1,1,2]}}   )";
    const std::vector<float> values{0.5, 1, 2, 3, 4, 1, 2, 3.75, 4, 10, 20, 1, -1};
    const std::string stored = reference::with_header(
        header, {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float)});
    const Model model = Model::from_bytes(stored);
    CHECK(model.bytes() == stored);

    // conv: 3 * 5 + 0.5 = 15.5, under the tap (1, 0). norm: (15.5 - 2) / sqrt(3.75 + 0.25) * 4 + 1 = 28.
    const Context& context = shared_context();
    const Sites sites(Array::upload(context, std::vector{1, 0}, {1, 2}), model.info().sparse->grid);
    const Array scores =
        infer(Network(context, model), sites, Array::upload(context, std::vector{5.0F}, {1, 1}));
    CHECK(scores.download<float>() == std::vector<float>{38, -8});
}

TEST_CASE("saving names the file that it cannot write, and needs a sparse model") {
    const TempFolder folder;
    const Model model = spconv_network().model();
    check_error([&] { model.save(folder / "absent/m.safetensors"); }, ErrorCode::io,
                {"absent/m.safetensors"});
    const Model dense = Model::from_bytes(
        reference::to_safetensors(reference::seeded_tensors(reference::upstream_designs().at("dgcnn_sem"))));
    const auto file = folder.save("old.safetensors", "old");
    check_error([&] { dense.save(file); }, ErrorCode::invalid_argument, {"old.safetensors", "dgcnn"});
    CHECK(load(file) == "old");
}

TEST_CASE("spconv's older layouts give the same model") {
    const DescribedNetwork newest = spconv_network();
    for (const bool is_first : {true, false}) {
        DescribedNetwork older = newest;
        older.settings["sparse"]["layout"] = is_first ? "spconv-1" : "spconv-2.0";
        for (auto& [name, tensor] : older.tensors) {
            if (tensor.shape.size() != 5 || name == "mix.weight") continue;
            const reference::Tensor from = tensor;
            const std::size_t outputs = from.shape[0], inputs = from.shape[4],
                              taps = from.values.size() / outputs / inputs;
            tensor.shape = {from.shape[1], from.shape[2], from.shape[3], is_first ? inputs : outputs,
                            is_first ? outputs : inputs};
            for (std::size_t at = 0; taps > 1 && at < from.values.size();
                 ++at) {  // one tap is [in, out] in all
                const std::size_t o = at / inputs / taps, tap = at / inputs % taps, i = at % inputs;
                tensor.values[tap * inputs * outputs + (is_first ? i * outputs + o : o * inputs + i)] =
                    from.values[at];
            }
        }
        CHECK((older.model().bytes() == newest.model().bytes()));
    }
}

TEST_CASE("an inverse layer may state its stride, as a transposed convolution does") {
    DescribedNetwork stated = minkowski_network();
    for (const std::size_t index : {6, 7}) stated.layer(index)["stride"] = 2;
    CHECK((stated.model().bytes() == minkowski_network().model().bytes()));
}

TEST_CASE("modules may have the names that PyTorch networks give them") {
    DescribedNetwork network{json::parse(R"({
        "version": 1, "sparse": {"layout": "spconv", "input": {"channels": 2}, "layers": [
            {"type": "linear", "name": "layer2"},
            {"type": "relu"},
            {"type": "linear", "name": "layer2.linear"}]}})")};
    network.draw("layer2.weight", {4, 2});
    network.draw("layer2.linear.weight", {3, 4});
    CHECK(Model::from_bytes(network.model().bytes()).info().classes.size() == 3);
}

TEST_CASE("a mismatched weight names its layer") {
    using N = DescribedNetwork;
    check_refused(
        [](N& n) {
            n.draw("down.weight", {5, 3, 3, 3, 8});
        },
        {"layer 'down'", "[5, 3, 3, 3, 8]", "expected [5, 3, 3, 3, 4]"});
    check_refused(
        [](N& n) {
            n.draw("down.weight", {27, 4, 5});
        },
        {"layer 'down'", "expected [outputs, 3, 3, 3, 4]"});
    check_refused(
        [](N& n) {
            n.draw("down.weight", {6, 3, 3, 3, 4});
        },
        {"layer 'down'", "down_bn", "expected [6]"});
    check_refused([](N& n) { n.draw("down.weight", {0, 3, 3, 3, 4}); }, {"layer 'down'", "channels"});
    check_refused([](N& n) { n.draw("flat.bias", {5}); }, {"layer 'flat'", "flat.bias"});
    check_refused([](N& n) { n.tensors.erase("up.weight"); }, {"layer 'up'", "missing"});
    check_refused([](N& n) { n.tensors.erase("last_bn.bias"); }, {"layer 'last_bn'", "missing"});
    check_refused([](N& n) { n.tensors.at("deep.weight").values[7] = NAN; }, {"layer 'deep'", "NaN"});
    check_refused([](N& n) { n.tensors.at("stem_bn.running_var").values[1] = -1; },
                  {"layer 'stem'", "negative variance"});
    check_refused([](N& n) { n.draw("extra.weight", {1}); }, {"extra.weight", "no known layer"},
                  ErrorCode::unsupported);
    check_refused(
        [](N& n) {
            n.draw("module.up.kernel", {27, 6, 3});
        },
        {"layer 'up'", "expected [8, 6, 3]"}, ErrorCode::invalid_data, minkowski_network());
    check_layer_refused(2, R"({"channels": 8})", {"layer 'down'", "expected [8, 3, 3, 3, 4]"});
}

TEST_CASE("a faulty layer description names its layer") {
    check_layer_refused(1, R"({"type": "subm"})", {"layer 'flat'", "submanifold", "'subm'"});
    check_layer_refused(1, R"({"stride": 2})", {"layer 'flat'", "unknown key", "stride"});
    check_layer_refused(1, R"({"size": [3, 3]})", {"layer 'flat'", "one number or 3"});
    check_layer_refused(1, R"({"size": 1e9})", {"layer 'flat'", "from 1 to 1024"});
    check_layer_refused(1, R"({"dilation": 1000})", {"layer 'flat'", "limit"}, ErrorCode::unsupported);
    for (const char* slip : {R"({"relu": 2})", R"({"relu": 1})", R"({"relu": 0})"})
        check_layer_refused(1, slip, {"layer 'flat'", "true, false or a slope"});
    check_layer_refused(1, R"({"from": "up"})", {"layer 'flat'", "an earlier layer"});
    check_layer_refused(1, R"({"add": "input"})",
                        {"layer 'flat'", "the 4 channels of 'flat' and the 2 of 'input'"});
    check_layer_refused(1, R"({"type": "inverse"})", {"layer 'flat'", "nothing to undo"});
    check_layer_refused(4, R"({"add": "flat"})", {"layer 'back'", "different sites"});
    check_layer_refused(5, R"({"padding": 0})", {"layer 'up'", "the one that made the sites"});
    check_layer_refused(5, R"({"stride": 1})", {"layer 'up'", "stride", "2 x 2 x 2"});
    check_layer_refused(6, R"({"name": "stem"})", {"layer 'stem'", "is taken"});
    check_layer_refused(6, R"({"from": ["up", "up"]})", {"layer '#7'", "twice"});

    using N = DescribedNetwork;
    const auto appended = [](const char* entry) {
        return [entry](N& n) { n.settings["sparse"]["layers"].push_back(json::parse(entry)); };
    };
    check_refused(appended(R"({"type": "relu", "from": "stem"})"), {"layer 'head'", "no later layer"});
    check_refused(appended(R"({"type": "max_pool", "name": "pool"})"), {"layer 'pool'", "the input's sites"});
    check_refused(appended(R"({"type": "output", "name": "end"})"), {"layer 'end'", "needs a size"});
    check_refused([](N& n) { n.settings["sparse"]["ground_state"] = true; },
                  {"layer 'flat'", "ground state"});
    check_refused([](N& n) { n.settings["sparse"]["input"]["lattice"] = "tetrahedral"; },
                  {"layer 'flat'", "tetrahedral"});
    check_refused([](N& n) { n.settings["classes"] = {"a", "b", "c"}; }, {"layer 'head'", "3 outputs"});
    check_refused([](N& n) { n.settings["sparse"]["codes"] = {1}; }, {"sparse.codes", "2 classes"});
    check_refused([](N& n) { n.settings["k"] = 20; }, {"unknown key 'k'"});
    check_refused([](N& n) { n.settings["version"] = 2; }, {"needs a newer pointcl"}, ErrorCode::unsupported);
    check_refused([](N& n) { n.layer(3)["padding"] = 1; }, {"layer 'down'", "no padding"},
                  ErrorCode::invalid_data, minkowski_network());
}

TEST_CASE("a sparse checkpoint without a description says what it needs") {
    for (const DescribedNetwork& network : {spconv_network(), minkowski_network()}) {
        check_error([&] { Model::from_bytes(reference::to_safetensors(network.tensors)); },
                    ErrorCode::unsupported, {"layer description", "sparse-models.md"});
    }
}

TEST_CASE("any one change of a description gives an error, or a model that saves and loads") {
    const json junk =
        json::parse(R"([null, true, -1, 0, 1, 2, 1024, 1e30, "", "input", "join", [], [2], {}])");
    std::size_t loaded = 0, refused = 0;
    for (const DescribedNetwork& whole : {spconv_network(), minkowski_network()}) {
        std::vector<json::json_pointer> places;
        collect_places(whole.settings, json::json_pointer(), places);
        for (const json::json_pointer& place : places) {
            for (const json& value : junk) {
                DescribedNetwork changed = whole;
                changed.settings[place] = value;
                std::string bytes;
                try {
                    bytes = changed.model().bytes();
                } catch (const Error&) {
                    ++refused;
                    continue;
                }
                CHECK_MESSAGE((Model::from_bytes(bytes).bytes() == bytes), place.to_string(), " = ",
                              value.dump());
                ++loaded;
            }
        }
    }
    CHECK(loaded > 30);
    CHECK(refused > 1000);
}

}  // namespace
}  // namespace pointcl::test
