#include <cmath>
#include <cstring>

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include <pointcl/training.hpp>

#include "support/errors.hpp"

namespace pointcl::test {
namespace {

SparseDesign design_of(const std::string& notation, const SiteGrid& grid = {}) {
    return {.notation = notation, .classes = {"ant", "bee", "cat"}, .input = {.grid = grid}};
}

/// A saved model, read as any other program would.
class SavedModel {
public:
    explicit SavedModel(const SparseDesign& design) : bytes_(make_model(design).bytes()) {
        std::memcpy(&header_size_, bytes_.data(), sizeof(header_size_));
        header_ = nlohmann::json::parse(bytes_.substr(8, header_size_));
    }

    [[nodiscard]] bool has(const std::string& name) const { return header_.contains(name); }
    [[nodiscard]] Shape shape(const std::string& name) const { return header_.at(name).at("shape"); }

    [[nodiscard]] std::vector<float> values(const std::string& name) const {
        const Shape range = header_.at(name).at("data_offsets");
        std::vector<float> result((range[1] - range[0]) / sizeof(float));
        std::memcpy(result.data(), &bytes_.at(8 + header_size_ + range[0]), range[1] - range[0]);
        return result;
    }

private:
    std::string bytes_;
    std::uint64_t header_size_ = 0;
    nlohmann::json header_;
};

void check_refused(const SparseDesign& design, std::initializer_list<std::string> words,
                   ErrorCode code = ErrorCode::invalid_argument) {
    CAPTURE(design.notation);
    check_error([&] { make_model(design); }, code, words);
}

TEST_CASE("the notation's input is the one that its layers reduce to a site") {
    for (const auto& [notation, size] : std::vector<std::pair<std::string, int>>{
             {"output", 1},
             {"32C2-MP3/2-64C2-MP3/2-96C2-output", 14},
             {"4C3-MP3/2-4C2-MP3/2-4C2-MP3/2-4C2-MP3/2-4C3-output", 79},  // the paper's for handwriting
             {"4C3/2-MP2-4C1-4C2-output", 9},
             {"4C2-FMP-4C2-FMP-4C2-FMP-4C2-FMP-4C2-FMP-4C2-FMP-4C2-output", 53}}) {
        const ModelInfo info = make_model(design_of(notation)).info();
        CHECK(info.sparse->grid.size == PerAxis(3, size));
        CHECK(info.task == Task::classification);
        CHECK(info.architecture == "sparse");
    }
}

TEST_CASE("a filter of the notation covers its lattice's sites") {
    struct Case {
        std::size_t dimensions;
        Lattice lattice;
        std::size_t taps_of_2, taps_of_3;
    };
    using enum Lattice;
    for (const Case& wanted :
         {Case{2, cubic, 4, 9}, Case{2, tetrahedral, 3, 6}, Case{3, cubic, 8, 27},
          Case{3, tetrahedral, 4, 10}, Case{4, cubic, 16, 81}, Case{4, tetrahedral, 5, 15}}) {
        const SavedModel saved(design_of("5C2-MP3/2-6C3-output", {wanted.dimensions, wanted.lattice}));
        CHECK(saved.shape("conv1.weight") == Shape{wanted.taps_of_2, 1, 5});
        CHECK(saved.shape("conv2.weight") == Shape{wanted.taps_of_3, 5, 6});
        CHECK(saved.shape("output.weight") == Shape{1, 6, 3});
    }
}

TEST_CASE("the output covers what a larger input leaves") {
    const SavedModel saved(design_of("5C2-MP3/2-6C2-output", {.size = {6, 8, 10}}));
    CHECK(saved.shape("output.weight") == Shape{1 * 2 * 3, 6, 3});
}

TEST_CASE("the notation reads as people type it") {
    const std::string plain = make_model(design_of("8C2-MP3/2-8C3-MP2-FMP-4C2-output")).bytes();
    for (const char* text :
         {"8c2-mp3/2-8c3-mp2-fmp-4c2-OUTPUT", " 8C2 - MP3/2 - 8C3 - MP2 - FMP - 4C2 - Output\r\n",
          "8C2\u2212MP3/2\u20138C3\u2014MP2\u2011FMP\u00A0\u2212\u00A04C2\u2010output",
          "8C2 MP3/2 8C3 MP2 FMP 4C2 output", "8 C 2, MP 3 / 2, 8C3/1, MP2/2 -> FMP\t-4C2-output"}) {
        CAPTURE(text);
        CHECK((make_model(design_of(text)).bytes() == plain));
    }
    const std::string unet = make_model(design_of("unet:4-8")).bytes();
    for (const char* text : {"UNet: 4, 8", "U-Net 4\u20138", " unet : 4 8 "})
        CHECK((make_model(design_of(text)).bytes() == unet));
}

TEST_CASE("a bad notation names its layer") {
    check_refused(design_of(""), {"layer 1, ''"});
    check_refused(design_of("32C2-XP3-output"), {"layer 2, 'XP3'", "MP3/2"});
    check_refused(design_of("32C2--output"), {"layer 2, ''"});
    check_refused(design_of("C2-output"), {"layer 1, 'C2'"});
    check_refused(design_of("32C-output"), {"layer 1, '32C'"});
    check_refused(design_of("32C2x-output"), {"layer 1, '32C2x'"});
    check_refused(design_of("32C2-MP3/-output"), {"layer 2, 'MP3/'"});
    check_refused(design_of("32C2-MP3/0-output"), {"layer 2, 'MP3/0'", "stride"});
    check_refused(design_of("0C2-output"), {"layer 1, '0C2'", "filters"});
    check_refused(design_of("99999999999999999999C2-output"), {"layer 1", "from 1 to 65536"});
    check_refused(design_of("32C2-MP3/2"), {"layer 2, 'MP3/2'", "must be output"});
    check_refused(design_of("32C2-output-MP2"), {"layer 3, 'MP2'", "nothing can follow"});
    check_refused(design_of("32C2-\u22EF-192C2-output"), {"layer 2", "write out"});
    check_refused(design_of("32C2-\x1b[2J-output"), {"'\\x1b[2J'"});
    check_refused(design_of("4C2-FMP-output", {.lattice = Lattice::tetrahedral}),
                  {"layer 2, 'FMP'", "cubic"});
    check_refused(design_of("unet:"), {"layer 1", "unet:16-32-64"});
    check_refused(design_of("unet:16-32C3"), {"layer 2, '32C3'"});
    check_refused(design_of("unet:16", {.lattice = Lattice::tetrahedral}), {"cubic lattice"});
}

TEST_CASE("a size that does not fit names the layer, and one that fits") {
    const std::string notation = "32C2-MP3/2-64C2-MP3/2-96C2-output";
    check_refused(design_of(notation, {.size = {15}}),
                  {"layer 2, 'MP3/2'", "a size of 14", "input of size 14"});
    check_refused(design_of(notation, {.size = {14, 14, 20}}), {"layer 4, 'MP3/2'", "a size of 8"});
    check_refused(design_of(notation, {.size = {10}}), {"layer 5, '96C2'", "a size of 1"});
    check_refused(design_of("4C2-FMP-output", {.size = {2}}), {"layer 2, 'FMP'"});
    check_refused(design_of(notation, {.size = {14, 14}}), {"layer 'input'"});
}

TEST_CASE("a design past the limits is refused before its weights are drawn") {
    check_refused(design_of("4096C2-65536C2-output"), {"layer 2, '65536C2'", "limit"},
                  ErrorCode::unsupported);
    check_refused(design_of("4C17-output"), {"layer 1, '4C17'", "limit"}, ErrorCode::unsupported);
    check_refused(design_of("MP1000-MP1000-MP1000-MP1000-output"), {"layer 1, 'MP1000'"},
                  ErrorCode::unsupported);
    check_refused(design_of("unet:4-60000"), {"layer 2, '60000'", "limit"}, ErrorCode::unsupported);
    std::string endless;
    for (int i = 0; i < 1000; ++i) endless += "1C1-";
    check_refused(design_of(endless + "output"), {"2048 layers"}, ErrorCode::unsupported);
}

TEST_CASE("a design that no file could hold is refused before it is trained") {
    const auto check_changed = [](const auto& change, const std::string& word) {
        SparseDesign design = design_of("unet:4");
        change(design);
        check_refused(design, {word});
    };
    check_changed([](SparseDesign& d) { d.classes = {}; }, "one class");
    check_changed([](SparseDesign& d) { d.classes[1] = "caf\xE9"; }, "'caf\\xe9'");
    check_changed([](SparseDesign& d) { d.input_channels = 0; }, "channels");
    check_changed([](SparseDesign& d) { d.input.codes = {{2}, {3}}; }, "2 codes for 3 classes");
    check_changed([](SparseDesign& d) { d.input.codes = {{2}, {}, {6}}; }, "'bee'");
    check_changed([](SparseDesign& d) { d.input.voxel_size = NAN; }, "voxel_size");
}

TEST_CASE("initial weights follow the seed, and He's rule") {
    SparseDesign design = design_of("64C2-64C3-output");
    const SavedModel saved(design);
    const std::vector<float> weights = saved.values("conv2.weight");
    double sum = 0, squares = 0;
    for (const double weight : weights) sum += weight, squares += weight * weight;
    const auto count = static_cast<double>(weights.size());
    CHECK(std::abs(sum / count) < 5e-4);
    CHECK(squares / count * 27 * 64 == doctest::Approx(2).epsilon(0.01));
    CHECK((SavedModel(design).values("conv2.weight") == weights));
    CHECK(saved.values("norm2.running_var") == std::vector<float>(64, 1));
    CHECK(!saved.has("conv2.bias"));

    design.seed = 1;
    design.batch_norm = false;
    const SavedModel other(design);
    CHECK((other.values("conv2.weight") != weights));
    CHECK(other.shape("conv2.bias") == Shape{64});
    CHECK(!other.has("norm2.weight"));
}

TEST_CASE("a U-Net has the widths that its notation gives") {
    const SavedModel saved(design_of("unet:4-6-8"));
    CHECK(saved.shape("level1.stem.weight") == Shape{27, 1, 4});
    CHECK(saved.shape("level3.down.weight") == Shape{8, 6, 8});
    CHECK(saved.shape("level3.conv2.weight") == Shape{27, 8, 8});
    CHECK(saved.shape("level2.up.weight") == Shape{8, 8, 6});
    CHECK(saved.shape("level2.conv3.weight") == Shape{27, 12, 6});
    CHECK(saved.shape("output.weight") == Shape{1, 4, 3});
    const ModelInfo info = make_model(design_of("unet:4-6-8")).info();
    CHECK(info.task == Task::semantic_segmentation);
    CHECK(info.sparse->grid.size.empty());
}

}  // namespace
}  // namespace pointcl::test
