// From LAS to LAS or LAZ.
#include <numeric>

#include "io/las/las_file.hpp"

using namespace pointcl;
using namespace pointcl::test;

namespace {

std::vector<float> counting_from(float first, std::size_t count) {
    std::vector<float> values(count);
    std::iota(values.begin(), values.end(), first);
    return values;
}

std::vector<std::string> with_floats(std::vector<std::string> records, float first) {
    for (std::string& record : records) record += little_endian(first++);
    return records;
}

}  // namespace

TEST_CASE("a copy of a LAS file keeps its version, records and VLRs") {
    for (int format = 0; format <= 10; ++format) {
        LasFile file = LasFile::random(format < 6 ? format / 2 + 1 : 4, format, 40, format % 3);
        file.vlrs = {{"someone", 7, "payload"}};
        file.padding = "\xDD\xCC";
        for (const std::string& name : output_names()) {
            INFO(name, ", format ", format);
            CHECK(written(name, file.read()).bytes() == file.bytes());
        }
    }
}

TEST_CASE("a new field leaves all else as it was, and a second run replaces it") {
    const std::string old_descriptor = descriptor("height", 4, "caf\xA8");
    for (const bool wkt : {false, true}) {
        LasFile file = LasFile::random(4, wkt ? 7 : 3, 30, 2);
        file.encoding = wkt ? 17 : 1;
        const Vlr crs = wkt ? wkt_vlr(utm_wkt()) : geo_keys_vlr({{1024, 1}, {3072, 32610}});
        const Vlr unknown{"someone", 42, std::string("\0\1\2", 3)};
        file.vlrs = {crs, unknown, extra_bytes_vlr(old_descriptor)};
        file.evlrs = {{"someone", 43, std::string(70'000, 'e')}};

        for (const std::string& name : output_names()) {
            Cloud cloud = file.read();
            for (const float first : {1.5F, 100.0F}) {
                INFO(name, ", values from ", first);
                cloud.set(Field::from("density", counting_from(first, 30)));
                LasFile expected = file;
                expected.vlrs[2].payload += descriptor("density", 9);
                expected.records = with_floats(file.records, first);
                CHECK(written(name, cloud).bytes() == expected.bytes());
                cloud = read_as(name, written_as(name, cloud));
            }
        }
    }
}

TEST_CASE("a new field makes an older file LAS 1.4, in its own point format") {
    LasFile file = LasFile::random(1, 1, 10);
    file.vlrs = {geo_keys_vlr({{1024, 1}, {3072, 32610}})};
    Cloud cloud = file.read();
    cloud.set(Field::from("density", counting_from(1, 10)));
    file.minor = 4;
    file.vlrs.push_back(extra_bytes_vlr(descriptor("density", 9)));
    file.records = with_floats(file.records, 1);
    CHECK(written("out.las", cloud).bytes() == file.bytes());
    CHECK(get<std::uint32_t>(written_as("out.las", cloud), 107) == 10);  // for older readers
}

TEST_CASE("a new field goes after bytes that the input did not describe") {
    const LasFile file = LasFile::random(4, 6, 10, 5);
    Cloud cloud = file.read();
    cloud.set(Field::from("density", counting_from(1, 10)));
    const LasFile output = written("out.las", cloud);
    CHECK(output.records == with_floats(file.records, 1));
    CHECK(field_values(output.read(), "density").back() == 10);
}

TEST_CASE("a field of another type, or with a shortened name, is replaced too") {
    for (const std::string& name : {std::string("density"), std::string(40, 'n')}) {
        Cloud cloud = LasFile::random(4, 6, 2).read();
        cloud.set(Field::from(name, Numbers{1, 2}));
        cloud = written("out.las", cloud).read();
        cloud.set(Field::from(name, counting_from(3, 2)));
        const LasFile output = written("out.las", cloud);
        CHECK(output.records[0].size() == 34);
        CHECK(field_values(output.read(), name.substr(0, 32)) == Numbers{3, 4});
    }
}

TEST_CASE("the header counts the rows that are written, by return") {
    LasFile file = LasFile::random(4, 1, 4);
    for (std::size_t i = 0; i < 4; ++i) file.records[i][14] = "\1\2\2\5"[i];
    const std::string bytes = written_as("out.las", file.read().select(std::vector<std::size_t>{3, 1, 2}));
    CHECK(LasFile::parse(bytes).records == Names{file.records[3], file.records[1], file.records[2]});
    CHECK(bytes.substr(107, 24) == little_endian(3, 0, 2, 0, 0, 1));
    CHECK(bytes.substr(247, 24) == little_endian(3ULL, 0ULL, 2ULL));
}

TEST_CASE("the header still points at the waveforms after the records have grown") {
    LasFile file = LasFile::random(3, 4, 6);
    file.encoding = 2;
    file.evlrs = {{"LASF_Spec", 65535, std::string(5'000'000, 'w') + "end"}};  // too large to hold in memory
    Cloud cloud = file.read();
    cloud.set(Field::from("density", counting_from(1, 6)));
    for (const std::string& name : output_names()) {
        const std::string bytes = written_as(name, cloud);
        CHECK((bytes.substr(get<std::uint64_t>(bytes, 227) + 60) == file.evlrs[0].payload));
    }
}

TEST_CASE("a spatial index is dropped with a notice") {
    LasFile file = LasFile::random(4, 1, 3);
    file.evlrs = {{"LAStools", 30, "LASX"}, {"someone", 1, "kept"}};
    Notices notices;
    CHECK(written("out.las", file.read(), {.warn = notices.sink()}).evlrs == std::vector{file.evlrs[1]});
    CHECK(notices.hold("LAX"));
}

TEST_CASE("points that were moved out of reach get a new offset, with a notice") {
    Cloud cloud = LasFile::random(2, 0, 1).read();
    cloud.xyz = {-9e8, 0.25, 3};
    Notices notices;
    CHECK(written("out.las", cloud, {.warn = notices.sink()}).xyz() == cloud.xyz);
    CHECK(notices.hold("scale and offset"));
}

TEST_CASE("a value too large for its standard field is refused, and the old file stays") {
    const TempFolder folder;
    const std::string before = LasFile::random(2, 0, 1).bytes();
    const auto path = folder.save("scan.las", before);
    Cloud cloud = io::read(path);
    cloud.set(Field::from("classification", std::vector<std::uint8_t>{64}));
    check_error([&] { io::write(path, cloud); }, ErrorCode::invalid_data, {"classification", "64"});
    CHECK(load(path) == before);
}

TEST_CASE("real LAS files keep their records" * doctest::skip(no_real_data())) {
    std::size_t checked = 0;
    for (const auto& entry : std::filesystem::directory_iterator(real_data() / "formats/las")) {
        if (entry.path().extension() != ".las") continue;
        INFO(entry.path().string());
        const LasFile file = LasFile::parse(load(entry.path()));
        for (const std::string& name : output_names()) {
            CHECK((written(name, io::read(entry.path())).bytes() == file.bytes()));
        }
        ++checked;
    }
    CHECK(checked > 0);
}
