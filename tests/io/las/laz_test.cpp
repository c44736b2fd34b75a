// The reference is LASzip on whole files, with its own header and chunk table.
#include <laszip/laszip_api.h>

#include "io/las/las_file.hpp"

using namespace pointcl;
using namespace pointcl::test;

namespace {

/// An open file, to read or to write.
class Laszip {
public:
    explicit Laszip(const std::filesystem::path& path) : Laszip() {
        laszip_BOOL compressed = 0;
        REQUIRE(laszip_open_reader(handle_, path.c_str(), &compressed) == 0);
    }

    Laszip(const std::filesystem::path& path, const Laszip& model, std::uint32_t chunk_points) : Laszip() {
        laszip_header* header = nullptr;
        laszip_get_header_pointer(model.handle_, &header);
        REQUIRE(laszip_set_header(handle_, header) == 0);
        REQUIRE(laszip_request_native_extension(handle_, true) == 0);
        REQUIRE(laszip_set_chunk_size(handle_, chunk_points) == 0);
        REQUIRE(laszip_open_writer(handle_, path.c_str(), true) == 0);
    }

    Laszip(const Laszip&) = delete;
    Laszip& operator=(const Laszip&) = delete;

    ~Laszip() {
        laszip_close_reader(handle_);
        laszip_close_writer(handle_);
        laszip_destroy(handle_);
    }

    const laszip_point& read() {
        REQUIRE(laszip_read_point(handle_) == 0);
        laszip_point* point = nullptr;
        laszip_get_point_pointer(handle_, &point);
        return *point;
    }

    void seek(std::size_t row) { REQUIRE(laszip_seek_point(handle_, static_cast<laszip_I64>(row)) == 0); }

    void write(const laszip_point& point) {
        REQUIRE(laszip_set_point(handle_, &point) == 0);
        REQUIRE(laszip_write_point(handle_) == 0);
    }

private:
    Laszip() { laszip_create(&handle_); }

    laszip_POINTER handle_ = nullptr;
};

std::string compressed_by_laszip(const LasFile& file, std::uint32_t chunk_points) {
    const TempFolder folder;
    {
        Laszip input(folder.save("in.las", file.bytes()));
        Laszip output(folder / "out.laz", input, chunk_points);
        for (std::size_t i = 0; i < file.records.size(); ++i) output.write(input.read());
    }
    return load(folder / "out.laz");
}

std::vector<std::string> records_of(const Cloud& cloud) {
    return written("out.las", cloud).records;
}

/// The chunk table and all before it, as far back as the pointer to the table.
std::string point_data(const std::string& bytes) {
    return bytes.substr(get<std::uint32_t>(bytes, 96) + 8);
}

}  // namespace

TEST_CASE("LAZ from LASzip is read, and ours has the same bytes, in every point format") {
    for (int format = 0; format <= 10; ++format) {
        CAPTURE(format);
        const LasFile file = LasFile::random(4, format, 60, 3);
        const std::string bytes = compressed_by_laszip(file, 25);
        CHECK(records_of(read_as("in.laz", bytes)) == file.records);
        CHECK(read_as("in.laz", bytes, {.coordinates_only = true}).xyz == file.xyz());
        CHECK(point_data(written_as("out.laz", file.read())) ==
              point_data(compressed_by_laszip(file, 50'000)));
    }
}

TEST_CASE("LAZ of many chunks is read in batches of any size") {
    const LasFile file = LasFile::random(2, 0, 2000);
    const TempFolder folder;
    io::Reader reader(folder.save("in.laz", compressed_by_laszip(file, 3)));
    Cloud all = reader.read(1);
    for (const std::size_t size : {7, 100, 1'000'000}) all.append(reader.read(size));
    CHECK(records_of(all) == file.records);
}

TEST_CASE("LAZ that is cut short amid a chunk, while it is open, gives the error of the read") {
    const TempFolder folder;
    const auto path = folder.save("in.laz", compressed_by_laszip(LasFile::random(2, 1, 45'000), 50'000));
    io::Reader reader(path, {.memory_limit = 2 << 20});  // so that the chunk is decoded in pieces
    REQUIRE(reader.read(1).size() == 1);
    std::filesystem::resize_file(path, 1000);
    check_error([&] { std::ignore = reader.read(45'000); }, ErrorCode::io, {"in.laz"});
}

TEST_CASE("LASzip finds each chunk of our LAZ through its table") {
    Cloud cloud;
    for (int i = 0; i < 450'001; ++i) cloud.xyz.insert(cloud.xyz.end(), {1.0 * i, 1.0 * (i % 977), 0});
    const TempFolder folder;
    io::write(folder / "out.laz", cloud);
    CHECK((io::read(folder / "out.laz").xyz == cloud.xyz));
    const LasFile file = LasFile::parse(load(folder / "out.laz"));
    Laszip laszip(folder / "out.laz");
    for (const std::size_t row : {450'000, 50'000, 400'001, 0, 250'007}) {
        laszip.seek(row);
        CHECK(laszip.read().X * file.scale[0] + file.offset[0] == static_cast<double>(row));
    }
}

TEST_CASE("LAZ whose writer could not seek has the table's place at its end") {
    const LasFile file = LasFile::random(2, 1, 10);
    std::string bytes = compressed_by_laszip(file, 4);
    const std::size_t start = get<std::uint32_t>(bytes, 96);
    bytes += bytes.substr(start, 8);
    put(bytes, start, UINT64_MAX);
    CHECK(read_as("in.laz", bytes).xyz == file.xyz());
}

TEST_CASE("LAZ whose wave packets are labelled as laz-rs labels them is read") {
    const LasFile file = LasFile::random(3, 4, 10);
    std::string bytes = compressed_by_laszip(file, 4);
    put<std::uint16_t>(bytes, get<std::uint32_t>(bytes, 96) - 2, 2);  // the version of the last item
    CHECK(records_of(read_as("in.laz", bytes)) == file.records);
}

TEST_CASE("LAZ in an unknown coding is refused") {
    for (const int format : {1, 4, 6, 9}) {
        const std::string valid = compressed_by_laszip(LasFile::random(4, format, 10), 4);
        const std::size_t coder = 375 + 54 + 2, last_version = get<std::uint32_t>(valid, 96) - 2;
        for (const std::size_t at : {coder, last_version}) {
            std::string bytes = valid;
            put<std::uint16_t>(bytes, at, format < 6 ? 3 : 5);
            check_error([&] { read_as("bad.laz", bytes); }, ErrorCode::unsupported, {"coding"});
        }
    }
}

TEST_CASE("LAZ whose counts are not those of its chunks is refused") {
    for (const int format : {1, 6}) {
        const std::string valid = compressed_by_laszip(LasFile::random(4, format, 10), 4);
        for (const std::uint64_t count : {(1ULL << 32) + 1, 11ULL, 9ULL, 8ULL, 4ULL}) {
            INFO("format ", format, ", count ", count);
            std::string bytes = valid;
            put(bytes, 247, count);
            check_error([&] { read_as("bad.laz", bytes); }, ErrorCode::invalid_data, {"bad.laz"});
        }
        std::string bytes = valid;
        put(bytes, 247, 12'000'000'000ULL);
        put(bytes, 375 + 54 + 12, 4'000'000'000U);  // the points in a chunk
        check_error([&] { read_as("bad.laz", bytes); }, ErrorCode::invalid_data, {"4000000000"});
    }
}

TEST_CASE("LAZ with a run of erased bytes anywhere is read or refused") {
    for (const int format : {3, 8}) {
        const std::string valid = compressed_by_laszip(LasFile::random(4, format, 6, 1), 3);
        const TempFolder folder;
        std::size_t refused = 0;
        for (std::size_t at = 0; at + 8 <= valid.size(); ++at) {
            std::string bytes = valid;
            put(bytes, at, UINT64_MAX);
            try {
                CHECK(io::read(folder.save(std::to_string(at) + ".laz", bytes)).size() == 6);
            } catch (const Error& error) {
                CHECK(error.code() != ErrorCode::out_of_memory);
                ++refused;
            }
        }
        CHECK(refused > 0);
    }
}

TEST_CASE("COPC becomes plain LAZ, with a notice") {
    LasFile file = LasFile::random(4, 6, 10);
    file.vlrs = {{"copc", 1, std::string(160, '\0')}, wkt_vlr(utm_wkt())};
    std::string copc = compressed_by_laszip(file, 4);
    put<std::uint64_t>(copc, 235, copc.size());
    put<std::uint32_t>(copc, 243, 1);
    copc += LasFile{.evlrs = {{"copc", 1000, std::string(32, '\0')}}}.bytes().substr(375);

    Notices notices;
    const LasFile plain = written("out.laz", read_as("in.copc.laz", copc), {.warn = notices.sink()});
    CHECK(plain.records == file.records);
    CHECK(plain.vlrs == std::vector{file.vlrs[1]});
    CHECK(plain.evlrs.empty());
    CHECK(notices.hold("not COPC"));
}

TEST_CASE("real COPC, whose chunks vary in size, gives what LASzip reads" * doctest::skip(no_real_data())) {
    const auto path = real_data() / "formats/las/laspy_simple.copc.laz";
    const LasFile plain = written("out.laz", io::read(path));
    CHECK(plain.records.size() == 1065);
    Laszip laszip(path);
    for (const std::string& record : plain.records) {
        const laszip_point& point = laszip.read();
        CHECK(record.substr(0, 14) == test::little_endian(point.X, point.Y, point.Z, point.intensity));
    }
}
