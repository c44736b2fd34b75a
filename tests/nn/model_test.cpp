#include <cmath>
#include <limits>

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "nn/small_networks.hpp"
#include "support/errors.hpp"

namespace pointcl::test {
namespace {

using reference::seeded_tensors;
using reference::Tensors;
using reference::to_safetensors;
using reference::with_header;

ModelInfo upstream_info(const std::string& name) {
    return model_from_bytes(to_safetensors(seeded_tensors(reference::upstream_designs().at(name)))).info();
}

void check_refused(std::string_view bytes, ErrorCode code, std::initializer_list<std::string> words) {
    check_error([&] { model_from_bytes(bytes); }, code, words);
}

/// DGCNN's second name for a batch norm, which is not read while the first is there.
bool is_alias(const Tensors& tensors, std::string name) {
    const std::size_t at = name.rfind(".bn");
    if (!name.starts_with("module.") || at == std::string::npos) return false;
    name.replace(at, 3, ".conv");
    name.insert(name.rfind('.'), ".1");
    return tensors.contains(name) && !name.starts_with("module.transform_net.conv3");
}

TEST_CASE("upstream checkpoints are recognised, and get upstream's settings") {
    using enum InputChannels;
    struct Case {
        std::string name;
        Task task;
        std::size_t layers;
        std::size_t points;
        std::vector<InputChannels> channels;
        double stride;
        std::size_t classes;
        std::string last_class;
    };
    for (const Case& wanted : std::vector<Case>{
             {"pointnet2_cls_ssg", Task::classification, 2, 1024, {position}, 0, 40, "xbox"},
             {"pointnet2_cls_msg", Task::classification, 2, 1024, {position}, 0, 40, "xbox"},
             {"pointnet2_part_msg", Task::part_segmentation, 2, 2048, {position}, 0, 50, "table_3"},
             {"pointnet2_sem",
              Task::semantic_segmentation,
              4,
              4096,
              {position, colour, room_position},
              0.5,
              13,
              "clutter"},
             {"dgcnn_cls", Task::classification, 4, 1024, {position}, 0, 40, "xbox"},
             {"dgcnn_part", Task::part_segmentation, 3, 2048, {position}, 0, 50, "table_3"},
             {"dgcnn_sem",
              Task::semantic_segmentation,
              3,
              4096,
              {position, colour, room_position},
              1,
              13,
              "clutter"}}) {
        CAPTURE(wanted.name);
        const ModelInfo info = upstream_info(wanted.name);
        CHECK(info.architecture == wanted.name.substr(0, wanted.name.find('_')));
        CHECK(info.task == wanted.task);
        CHECK(info.layers == wanted.layers);
        CHECK(info.input_channels == 3 * wanted.channels.size());
        REQUIRE(info.classes.size() == wanted.classes);
        CHECK(info.classes.back() == wanted.last_class);
        CHECK(info.preprocessing.points == wanted.points);
        CHECK(info.preprocessing.channels == wanted.channels);
        CHECK(info.preprocessing.block_size == (wanted.stride > 0 ? 1 : 0));
        CHECK(info.preprocessing.block_stride == wanted.stride);
        CHECK(info.preprocessing.centre_on_points == (wanted.name == "dgcnn_sem"));
        CHECK(info.approximations.empty());
        REQUIRE(info.categories.size() == (wanted.task == Task::part_segmentation ? 16 : 0));
        if (info.categories.empty()) continue;
        CHECK(info.categories[4].name == "chair");
        if (info.architecture == "dgcnn") {
            CHECK(info.categories[4].parts.size() == 50);
        } else {
            CHECK(info.categories[4].parts == std::vector{12, 13, 14, 15});
        }
    }
}

TEST_CASE("widths and class counts come from the shapes") {
    for (const auto& entry : small_designs()) {
        CAPTURE(entry.first);
        const reference::NetworkDesign& design = entry.second;
        const ModelInfo info = model_of(design).info();
        CHECK(info.input_channels == design.channels);
        CHECK(info.layers == design.levels.size() + design.stages.size());
        CHECK(info.categories.size() == design.categories);
        REQUIRE(info.classes.size() == design.head.back());
        CHECK(info.classes[3] == "3");
    }
}

TEST_CASE("a missing or misshapen tensor is named, whichever it is") {
    for (const auto& entry : small_designs()) {
        const reference::NetworkDesign& design = entry.second;
        const Tensors whole = seeded_tensors(design);
        for (const auto& tensor : whole) {
            const std::string& name = tensor.first;
            if (is_alias(whole, name)) continue;
            CAPTURE(entry.first);
            CAPTURE(name);
            Tensors tensors = whole;
            std::erase_if(tensors, [&](const auto& other) { return is_alias(whole, other.first); });
            const auto check_named = [&](const std::string& fault) {
                check_error([&] { model_of(design, tensors); }, ErrorCode::invalid_data, {name, fault});
            };
            reference::Tensor& changed = tensors.at(name);
            if (changed.shape.size() > 1) {
                changed.shape.back() *= 2;
                changed.values.resize(2 * changed.values.size());
            } else {
                changed.values.resize(++changed.shape[0]);
            }
            check_named("has the shape");
            tensors.erase(name);
            check_named("is missing");
        }
    }
}

TEST_CASE("weights that cannot be used are named") {
    const reference::NetworkDesign& design = small_designs().at("pointnet2_cls_ssg");
    const auto check_value = [&](const std::string& name, float value, const std::string& words) {
        Tensors tensors = seeded_tensors(design);
        tensors.at(name).values[2] = value;
        check_error([&] { model_of(design, tensors); }, ErrorCode::invalid_data, {name, words});
    };
    check_value("fc2.weight", std::numeric_limits<float>::quiet_NaN(), "NaN");
    check_value("sa1.mlp_bns.1.bias", std::numeric_limits<float>::infinity(), "infinity");
    check_value("bn1.running_var", -1, "negative variance");

    Tensors tensors = seeded_tensors(design);
    tensors["sa2.attention.weight"] = {{1, 1}, {1}};
    check_error([&] { model_of(design, tensors); }, ErrorCode::unsupported,
                {"sa2.attention.weight", "no known layer"});
}

TEST_CASE("a file must hold one known network") {
    check_refused(to_safetensors({}), ErrorCode::invalid_data, {"no tensors"});
    check_refused(to_safetensors({{"encoder.weight", {{1}, {1}}}}), ErrorCode::unsupported,
                  {"encoder.weight", "no known network"});
    Tensors both;
    for (const auto& [name, tensor] : seeded_tensors(small_designs().at("dgcnn_cls")))
        both["teacher." + name] = both["student." + name] = tensor;
    check_refused(to_safetensors(both), ErrorCode::invalid_data, {"two networks", "teacher.", "student."});
    check_refused(to_safetensors(seeded_tensors(small_designs().at("pointnet2_sem"))),
                  ErrorCode::invalid_data, {"3 levels", "'levels'"});
}

TEST_CASE("a file that is no safetensors file is told for what it is") {
    for (const std::string start : {"\x80\x02\x8a\x0al\xfc\x9c", "\x80\x04\x95", "PK\x03\x04"})
        check_refused(start + std::string(40, 'x'), ErrorCode::unsupported,
                      {"model.safetensors: ", "pickle", "pointcl-torch convert"});
    check_refused("", ErrorCode::invalid_data, {"empty"});
    check_refused("version https://git-lfs.github.com/spec/v1\n", ErrorCode::invalid_data, {"git lfs pull"});
    check_refused("ply\nformat ascii 1.0\n", ErrorCode::invalid_data, {"not a safetensors file", "ply\\x0a"});
    const TempFolder folder;
    check_error([&] { return Model(folder.path()); }, ErrorCode::io, {"folder"});
    check_error([&] { return Model(folder / "absent"); }, ErrorCode::io, {"absent", "cannot open"});

    // This header's length reads as the start of a pickle.
    check_refused(with_header("{}" + std::string(0x280 - 2, ' ')), ErrorCode::invalid_data, {"no tensors"});
}

TEST_CASE("a broken header is refused") {
    const auto check_header = [](const std::string& header, const std::string& words) {
        check_refused(with_header(header, std::string(48, '\0')), ErrorCode::invalid_data, {words});
    };
    const auto entry = [](std::string_view name, std::string_view shape, std::string_view offsets) {
        return fmt::format(R"({{"{}":{{"dtype":"F32","shape":{},"data_offsets":{}}}}})", name, shape,
                           offsets);
    };
    check_header("{", "not valid JSON");
    check_header("{\"a\":" + std::string(100'000, '['), "nested");
    check_header(R"({"a":1e999})", "too large");
    check_header(R"({"a":3})", "tensor 'a' no valid");
    check_header(R"({"__metadata__":{"pointcl":1}})", "strings");
    check_header(entry("a", "[-1]", "[0,4]"), "tensor 'a' no valid");
    check_header(entry("a", "[1]", "[4,0]"), "tensor 'a' no valid");
    check_header(entry("a", "[1]", "[0,52]"), "cut short");
    check_header(R"({"a":{"dtype":"F32","shape":[2],"data_offsets":[0,8]},)"
                 R"("b":{"dtype":"F32","shape":[2],"data_offsets":[4,12]}})",
                 "overlap");
    check_header(entry("conv1.0.weight", "[3,6,1,1]", "[0,48]"), "its shape needs 72");
    check_refused(with_header(entry("conv1.0.weight", "[65536,65536]", "[0,0]")), ErrorCode::unsupported,
                  {"conv1.0.weight", "limit"});
    check_refused(
        with_header(R"({"conv1.0.weight":{"dtype":"I8","shape":[1,6],"data_offsets":[0,6]}})", "123456"),
        ErrorCode::unsupported, {"conv1.0.weight", "I8"});
}

TEST_CASE("a file that is cut short or mangled gives an Error, and nothing worse") {
    for (const char* name : {"pointnet2_part", "dgcnn_part"}) {
        const reference::NetworkDesign& design = small_designs().at(name);
        const std::string whole = to_safetensors(seeded_tensors(design), reference::metadata_of(design));
        for (std::size_t size = 9; size < whole.size(); size += 1 + size / 8)
            check_refused(whole.substr(0, size), ErrorCode::invalid_data, {"cut short"});
        check_refused(whole.substr(0, whole.size() - 1), ErrorCode::invalid_data, {"cut short"});

        for (std::size_t at = 0; at < whole.find("]}}"); at += 37) {
            std::string bytes = whole;
            bytes[at] = static_cast<char>(bytes[at] ^ (1 << at % 3));
            try {
                CHECK(model_from_bytes(bytes).info().classes.size() == design.head.back());
            } catch (const Error& error) {
                CHECK(std::string_view(error.what()).find("model.safetensors: ") != std::string_view::npos);
            }
        }
    }
}

TEST_CASE("metadata sets names, preprocessing and approximations") {
    const ModelInfo scene =
        model_of(small_designs().at("pointnet2_sem"),
                 R"("classes": ["ground", "bâtiment", "c", "d", "e", "f"], "approximations": "2:window=30", )"
                 R"("preprocessing": {"points": 500, "channels": ["position", "normal", "colour"], )"
                 R"("block_size": 10, "block_stride": 7.5, "centre_on_points": true})")
            .info();
    CHECK(scene.classes[1] == "bâtiment");
    CHECK(scene.approximations == std::vector<Approximation>{{}, {.window = 30}, {}});
    CHECK(scene.preprocessing.points == 500);
    CHECK(scene.preprocessing.channels ==
          std::vector{InputChannels::position, InputChannels::normal, InputChannels::colour});
    CHECK(scene.preprocessing.block_size == 10);
    CHECK(scene.preprocessing.block_stride == 7.5);
    CHECK(scene.preprocessing.centre_on_points);

    reference::NetworkDesign design = small_designs().at("dgcnn_part");
    design.categories = 2;
    const ModelInfo parts =
        model_of(design,
                 R"("categories": [{"name": "cup", "parts": [1, 0]}, {"name": "jug", "parts": [10]}])")
            .info();
    REQUIRE(parts.categories.size() == 2);
    CHECK(parts.categories[0].parts == std::vector{0, 1});
    CHECK(parts.categories[1].name == "jug");
}

TEST_CASE("a mistake in the metadata is named") {
    const auto check_settings = [](const std::string& network, const std::string& settings,
                                   const std::string& words) {
        check_refused(to_safetensors(seeded_tensors(small_designs().at(network)),
                                     R"({"version": 1, )" + settings + "}"),
                      ErrorCode::invalid_data, {words});
    };
    check_settings("dgcnn_sem", R"("class": [])", "unknown key 'class'");
    check_settings("dgcnn_sem", R"("k": 2.5)", "k must be a whole number");
    check_settings("dgcnn_sem", R"("k": "20")", "k must be a whole number");
    check_settings("dgcnn_sem", R"("k": 20,)", "not valid JSON");
    check_settings("dgcnn_sem", R"("graph_channel": 7)", "graph_channel is 7");
    check_settings("dgcnn_sem", R"("classes": ["a"])", "1 names, but the network has 6");
    check_settings("dgcnn_sem", R"("classes": ["a", "\u001b[2J"])", "classes[1] must be a name");
    check_settings("dgcnn_sem", R"("preprocessing": {"channels": ["position"]})", "network takes 9");
    check_settings("dgcnn_sem", R"("preprocessing": {"channels": ["xyz"]})", "preprocessing.channels[0]");
    check_settings("dgcnn_sem", R"("preprocessing": {"block_stride": 2})", "block_stride");
    check_settings("dgcnn_sem", R"("preprocessing": {"points": 0})", "preprocessing.points");
    check_settings("dgcnn_sem", R"("approximations": "1:reuse")", "no graph to reuse");
    check_settings("dgcnn_cls", R"("preprocessing": {"block_size": 1})", "only for semantic");
    check_settings("dgcnn_cls", R"("levels": [{"centres": 9, "radius": 1, "k": 4}])", "for PointNet++");
    check_settings("dgcnn_part", R"("categories": [{"name": "cup", "parts": [0]}])", "network takes 5");
    check_settings("pointnet2_cls_ssg", R"("k": 4)", "for DGCNN");
    check_settings("pointnet2_cls_ssg", R"("levels": [{"centres": 9, "k": 4}])",
                   "levels[0].radius is missing");
    check_settings("pointnet2_cls_ssg", R"("levels": [{"centres": 9, "radius": 1, "k": 4}])", "sa1 to sa3");
    check_settings("pointnet2_cls_msg",
                   R"("levels": [{"centres": 9, "radius": 1, "k": 4}, {"centres": 3, "radius": 2, "k": 4}])",
                   "sa1 has 3 scales");

    const Tensors tensors = seeded_tensors(small_designs().at("dgcnn_cls"));
    check_refused(to_safetensors(tensors, R"({"k": 4})"), ErrorCode::invalid_data, {"version is missing"});
    check_refused(to_safetensors(tensors, R"({"version": 2, "new": 1})"), ErrorCode::unsupported,
                  {"version 2 needs a newer pointcl"});
}

TEST_CASE("approximations are parsed for a model's layers") {
    using List = std::vector<Approximation>;
    const Model scene = model_of(small_designs().at("pointnet2_sem"));
    const Model shape = model_of(small_designs().at("pointnet2_cls_msg"));
    const Model dgcnn = model_of(small_designs().at("dgcnn_cls"));
    CHECK(parse_approximations(scene, "exact") == List(3));
    CHECK(parse_approximations(scene, "edgepc") ==
          List{{.morton_sampling = true, .morton_upsampling = true, .window = 16, .sorted = true}, {}, {}});
    CHECK(parse_approximations(shape, "edgepc") ==
          List{{.morton_sampling = true, .window = 80, .sorted = true}, {}});
    CHECK(parse_approximations(dgcnn, "edgepc") == List{{.window = 14, .sorted = true},
                                                        {.reuse = true, .sorted = true},
                                                        {.sorted = true},
                                                        {.reuse = true, .sorted = true}});
    CHECK(parse_approximations(scene, " 3: window , 1:sample + window=64+shifted") ==
          List{{.morton_sampling = true, .window = 64, .shifted = true}, {}, {.window = 18}});

    const auto check_text = [](const Model& model, const std::string& text, const std::string& words) {
        check_error([&] { parse_approximations(model, text); }, ErrorCode::invalid_argument, {words});
    };
    check_text(scene, "", "expected exact, edgepc or a list");
    check_text(scene, "window", "expected exact, edgepc or a list");
    check_text(scene, "0:window", "from 1 to 3");
    check_text(scene, "4:window", "from 1 to 3");
    check_text(scene, "1:windows", "'windows' is none of");
    check_text(scene, "1:window=-4", "'-4'");
    check_text(scene, "1:window=99999999999999999999", "a window must be");
    check_text(scene, "1:upsample", "needs sample");
    check_text(scene, "2:shifted", "layer 2: shifted needs a window");
    check_text(scene, "2:reuse", "only for DGCNN");
    check_text(shape, "1:sample+upsample", "classifier");
    check_text(dgcnn, "1:sample", "does not sample");
    check_text(dgcnn, "2:reuse+window", "no search");
}

}  // namespace
}  // namespace pointcl::test
