// Reads a file in the format that the program's name ends with, writes what it got, and reads that again.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <utility>

#include <pointcl/io.hpp>
#include <pointcl/mesh_file.hpp>

#include "io/e57_pages.hpp"
#include "support/files.hpp"

using namespace pointcl;

namespace {

std::string fuzzed_format;

/// The input's hash picks the options, so that every input is a plain file of its format.
class Choices {
public:
    explicit Choices(const std::string& content) : left_(std::hash<std::string>{}(content)) {}

    template <class T>
    T among(std::initializer_list<T> options) {
        return options.begin()[std::exchange(left_, left_ / options.size()) % options.size()];
    }

private:
    std::size_t left_;
};

/// Returns the number of points that `output` must hold.
std::size_t convert(const std::filesystem::path& input, const std::filesystem::path& output,
                    Choices& choices) {
    constexpr int most_batches = 20;  // a small compressed file may rightly hold very many points
    const auto batch_points = choices.among<std::size_t>({3, 500});
    const auto limit = choices.among<std::size_t>({2 << 20, 256 << 20});
    io::Reader reader(
        input, {.coordinates_only = choices.among({false, false, false, true}), .memory_limit = limit});
    io::Writer writer(output, {.ascii = choices.among({false, true}), .memory_limit = limit});
    Extent extent;
    std::size_t points = 0;
    for (int i = 0; i < most_batches; ++i) {
        const Cloud batch = reader.read(batch_points);
        if (batch.size() > batch_points) throw std::logic_error("a batch is too large");
        writer.write(batch);
        if (batch.size() == 0) break;
        extent.add(batch.points());
        points += batch.size();
    }
    writer.commit();
    return output.extension().string().starts_with(".la") ? extent.valid_points : points;
}

void check_mesh(const std::filesystem::path& input) {
    Mesh mesh;
    try {
        mesh = io::read_mesh(input);
    } catch (const Error&) {
        return;
    }
    for (const Triangle& triangle : mesh.triangles) {
        const auto [lowest, highest] = std::ranges::minmax(triangle);
        if (lowest < 0 || highest >= std::ssize(mesh.vertices))
            throw std::logic_error("a bad index got through");
    }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier): the runtime names these
/// LASzip 3.4.3 never frees 72 bytes of each chunk that it decodes in point formats 6 to 10.
extern "C" [[gnu::visibility("default")]] const char* __lsan_default_suppressions() {
    return "leak:LASreadItemCompressed_POINT14";
}

extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** arguments) {
    const std::string program = (*arguments)[0];
    fuzzed_format = program.substr(program.rfind('-') + 1);
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const test::TempFolder folder;
    std::string content(data, data + size);
    Choices choices(content);
    if (fuzzed_format == "e57") test::seal_e57_pages(content);  // or no change would get past the checksums
    const std::filesystem::path input = folder.save("in." + fuzzed_format, content);
    const bool is_mesh = fuzzed_format == "obj" || fuzzed_format == "off" || fuzzed_format == "stl";
    if (is_mesh || fuzzed_format == "ply") check_mesh(input);
    if (is_mesh) return 0;
    const std::filesystem::path output =
        folder / choices.among({"out.las", "out.laz", "out.ply", "out.pcd", "out.csv", "out.xyz", "out.npy"});
    std::filesystem::remove(output);
    std::size_t points = 0;
    try {
        points = convert(input, output, choices);
    } catch (const Error&) {
        return 0;
    }
    if (io::read(output).size() != points) throw std::logic_error("the output lost or gained points");
    return 0;
}
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)
