#include <malloc.h>

#include <atomic>
#include <random>

#include <pointcl/mesh_file.hpp>

#include "io/clouds.hpp"
#include "io/e57_file.hpp"

using namespace pointcl;
using namespace pointcl::test;

namespace {

std::atomic<std::size_t> held{0};
std::atomic<std::size_t> peak{0};

/// The most bytes that `action` holds at once.
template <class Action>
std::size_t peak_of(const Action& action) {
    const std::size_t before = held;
    peak = before;
    action();
    return peak - before;
}

/// Coordinates on a millimetre grid, and one field of `width` bytes.
Cloud noise(std::size_t points, std::size_t width) {
    std::mt19937 random(1);
    Cloud cloud;
    for (std::size_t i = 0; i < 3 * points; ++i)
        cloud.xyz.push_back(static_cast<double>(random() % 8000) / 8);
    std::vector<std::uint8_t> values(points * width);
    for (std::uint8_t& value : values) value = static_cast<std::uint8_t>(random());
    cloud.set(Field::from("noise", values, width));
    return cloud;
}

void check_read_within(std::size_t limit, const std::filesystem::path& path, const Cloud& cloud,
                       std::size_t batch_points) {
    std::size_t done = 0;
    std::size_t wrong = 0;
    const std::size_t reading = peak_of([&] {
        io::Reader reader(path, {.memory_limit = limit});
        for (Cloud batch = reader.read(batch_points); batch.size() > 0; batch = reader.read(batch_points)) {
            for (const double value : batch.xyz) wrong += std::abs(value - cloud.xyz.at(done++)) > 1e-9;
        }
    });
    CHECK(reading <= limit + limit / 8);  // the batches count too
    CHECK(done == cloud.xyz.size());
    CHECK(wrong == 0);
}

void check_round_trip_within(std::size_t limit, const std::string& name, bool ascii, const Cloud& cloud,
                             std::size_t batch_points) {
    INFO(name, ascii ? " as text" : "", " within ", limit);
    const TempFolder folder;
    const std::size_t writing =
        peak_of([&] { io::write(folder / name, cloud, {.ascii = ascii, .memory_limit = limit}); });
    CHECK(writing <= limit);
    io::write(folder / name, cloud, {.ascii = ascii});  // LAZ gets chunks of the usual size
    check_read_within(limit, folder / name, cloud, batch_points);
}

}  // namespace

// Once these are inlined, GCC takes the free() for a mismatch.
[[gnu::noinline]] void* operator new(std::size_t size) {
    void* block = std::malloc(size);
    if (!block) throw std::bad_alloc();
    const std::size_t now = held += malloc_usable_size(block);
    for (std::size_t old = peak; now > old && !peak.compare_exchange_weak(old, now);) {
    }
    return block;
}

[[gnu::noinline]] void operator delete(void* block) noexcept {
    held -= malloc_usable_size(block);
    std::free(block);
}

void operator delete(void* block, std::size_t /*size*/) noexcept {
    operator delete(block);
}

TEST_CASE("every format is read and written within a memory limit") {
    const Cloud cloud = noise(200'000, 2);
    for (const std::size_t limit : {2 << 20, 8 << 20}) {
        for (const std::string name : {"a.las", "a.laz", "a.ply", "a.pcd", "a.csv", "a.npy"}) {
            if (name != "a.laz" || POINTCL_HAS_LASZIP)
                check_round_trip_within(limit, name, false, cloud, 2000);
        }
        check_round_trip_within(limit, "a.ply", true, cloud, 2000);
    }
}

TEST_CASE("the scanners' formats are read within a memory limit") {
    const Cloud cloud{.xyz = noise(200'000, 1).xyz};
    const std::string rows = written_as("a.xyz", cloud);
    const std::string grid = "200\n1000\n0 0 0\n1 0 0\n0 1 0\n0 0 1\n1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1\n";
    const TempFolder folder;
    for (const auto& path :
         {folder.save("a.pts", "200000\n" + rows), folder.save("a.ptx", grid + rows),
          folder.save("a.e57", E57File{{E57Scan::of(cloud.xyz)}, "", 60'000, true}.bytes())}) {
        INFO(path);
        check_read_within(2 << 20, path, cloud, 2000);
    }
}

TEST_CASE("very wide points take no more than their batch and the limit") {
    const Cloud cloud = noise(2000, 8000);
    check_round_trip_within(2 << 20, "a.pcd", false, cloud, 10);
    check_round_trip_within(8 << 20, "a.pcd", true, cloud.select(std::vector<std::size_t>(300)), 10);
}

TEST_CASE("a compressed PCD beyond the limit is refused, with what it needs") {
    constexpr std::uint32_t runs = 30'000;  // of 264 zeros, after 12 literal ones
    std::string packed = '\x0B' + std::string(12, '\0');
    for (std::uint32_t i = 0; i < runs; ++i) packed.append("\xE0\xFF\x00", 3);
    const std::uint32_t size = 12 + 264 * runs;
    const std::string file = "FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nPOINTS " + std::to_string(size / 12) +
                             "\nDATA binary_compressed\n" +
                             little_endian(static_cast<std::uint32_t>(packed.size()), size) + packed;
    CHECK(read_as("a.pcd", file, {.memory_limit = 8 << 20}).size() == size / 12);
    check_error([&] { read_as("a.pcd", file, {.memory_limit = 4 << 20}); }, ErrorCode::out_of_memory,
                {"a.pcd", "8 MiB", "4 MiB"});
}

TEST_CASE("a LAZ chunk beyond the limit is refused" * doctest::skip(!POINTCL_HAS_LASZIP)) {
    const std::string file = written_as("a.laz", noise(30'000, 80));
    check_error([&] { read_as("a.laz", file, {.memory_limit = 2 << 20}); }, ErrorCode::out_of_memory,
                {"chunk", "3 MiB"});
}

TEST_CASE("a mesh is read within the limit, or refused before it passes it") {
    constexpr int count = 100'000;
    std::string obj;
    std::string off = "OFF " + std::to_string(count) + " " + std::to_string(count) + " 0\n";
    for (int i = 0; i < count; ++i) {
        obj += "v 1 2 3\nf -1 -1 -1 -1\n";
        off += "1 2 3\n";
    }
    for (int i = 0; i < count; ++i) off += "4 0 0 0 0\n";
    const std::string stl = std::string(80, ' ') + little_endian(2 * count) + std::string(100 * count, '\0');
    const TempFolder folder;
    for (const auto& path :
         {folder.save("a.obj", obj), folder.save("a.off", off), folder.save("a.stl", stl)}) {
        INFO(path);
        constexpr std::size_t tight = 4 << 20;
        const auto read_tightly = [&] { io::read_mesh(path, {.memory_limit = tight}); };
        CHECK(peak_of([&] { check_error(read_tightly, ErrorCode::out_of_memory, {"4 MiB"}); }) <=
              tight + tight / 4);
        constexpr std::size_t ample = 20 << 20;
        CHECK(peak_of([&] {
                  CHECK(io::read_mesh(path, {.memory_limit = ample}).triangles.size() == 2 * count);
              }) <= ample);
    }
}
