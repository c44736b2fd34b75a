#include "io/las/las_file.hpp"

using namespace pointcl;
using namespace pointcl::test;

namespace {

/// The value at that place in each record.
template <class T>
Numbers column(const LasFile& file, std::size_t at, double scale = 1) {
    Numbers values;
    for (const std::string& record : file.records) values.push_back(get<T>(record, at) * scale);
    return values;
}

Numbers bits(const LasFile& file, std::size_t at, int shift, int count) {
    Numbers values = column<std::uint8_t>(file, at);
    for (double& value : values) value = (static_cast<int>(value) >> shift) % (1 << count);
    return values;
}

void check_refused(const std::string& bytes, ErrorCode code, const std::string& cause) {
    check_error([&] { read_as("bad.las", bytes); }, code, {"bad.las", cause});
}

}  // namespace

TEST_CASE("every LAS version and point format gives its coordinates and fields") {
    constexpr std::array last_format{1, 1, 3, 5, 10};
    constexpr std::array<std::size_t, 11> time_at{0, 20, 0, 20, 20, 20, 22, 22, 22, 22, 22};
    constexpr std::array<std::size_t, 11> blue_at{0, 0, 24, 32, 0, 32, 0, 34, 34, 0, 34};
    constexpr std::array<std::size_t, 11> wave_at{0, 0, 0, 0, 28, 34, 0, 0, 0, 30, 38};
    for (int minor = 0; minor <= 4; ++minor) {
        for (int format = 0; format <= last_format.at(minor); ++format) {
            INFO("LAS 1.", minor, ", format ", format);
            const LasFile file = LasFile::random(minor, format, 20);
            const Cloud cloud = file.read();
            const auto check_field = [&](const char* name, const Numbers& expected) {
                CHECK_MESSAGE(field_values(cloud, name) == expected, name);
            };
            const bool old = format < 6;
            CHECK(cloud.xyz == file.xyz());
            check_field("intensity", column<std::uint16_t>(file, 12));
            check_field("return_number", bits(file, 14, 0, old ? 3 : 4));
            check_field("number_of_returns", old ? bits(file, 14, 3, 3) : bits(file, 14, 4, 4));
            check_field("edge_of_flight_line", bits(file, old ? 14 : 15, 7, 1));
            check_field("classification", old ? bits(file, 15, 0, 5) : bits(file, 16, 0, 8));
            check_field("withheld", bits(file, 15, old ? 7 : 2, 1));
            check_field("user_data", bits(file, 17, 0, 8));
            check_field("point_source_id", column<std::uint16_t>(file, old ? 18 : 20));
            if (old) {
                check_field("scan_angle_rank", column<std::int8_t>(file, 16));
            } else {
                check_field("scan_angle", column<std::int16_t>(file, 18, 0.006));
                check_field("scanner_channel", bits(file, 15, 4, 2));
            }
            if (time_at.at(format)) check_field("gps_time", column<double>(file, time_at.at(format)));
            if (blue_at.at(format)) check_field("blue", column<std::uint16_t>(file, blue_at.at(format)));
            if (format == 8 || format == 10) check_field("nir", column<std::uint16_t>(file, 36));
            if (wave_at.at(format)) {
                check_field("wavepacket_size", column<std::uint32_t>(file, wave_at.at(format) + 9));
            }
        }
    }
}

TEST_CASE("LAS in batches, or without its fields, gives the same points") {
    const LasFile file = LasFile::random(2, 1, 25);
    const TempFolder folder;
    io::Reader reader(folder.save("in.las", file.bytes()));
    CHECK(reader.size() == 25);
    Cloud all = reader.read(10);
    CHECK(all.size() == 10);
    for (int i = 0; i < 3; ++i) all.append(reader.read(10));
    CHECK(all.xyz == file.xyz());
    CHECK(field_values(all, "intensity") == column<std::uint16_t>(file, 12));

    const Cloud bare = file.read({.coordinates_only = true});
    CHECK(bare.xyz == file.xyz());
    CHECK(bare.fields.empty());
}

TEST_CASE("extra bytes become fields, scaled as described") {
    std::string height = descriptor("height", 4, "above ground");
    put<std::uint8_t>(height, 3, 8);
    put(height, 112, 0.5);
    LasFile file = LasFile::random(4, 0, 5, 2 + 3 + 1 + 4);
    file.vlrs = {extra_bytes_vlr(height + descriptor("normal", 22) + descriptor("intensity", 1))};
    const Cloud cloud = file.read();
    CHECK(field_values(cloud, "height") == column<std::int16_t>(file, 20, 0.5));
    CHECK(cloud.find("height")->description == "above ground");
    CHECK(field_values(cloud, "normal").at(5) == get<std::int8_t>(file.records[1], 24));
    CHECK(field_values(cloud, "intensity_extra") == column<std::uint8_t>(file, 25));
    CHECK(field_values(cloud, "extra_bytes").size() == 4 * 5);
}

TEST_CASE("LAS that declares more extra bytes than its records hold is read, with a warning") {
    LasFile file = LasFile::random(4, 6, 5, 4);
    file.vlrs = {extra_bytes_vlr(descriptor("fits", 3) + descriptor("too_wide", 10))};
    Notices notices;
    const Cloud cloud = file.read({.warn = notices.sink()});
    CHECK(cloud.xyz == file.xyz());
    CHECK(field_values(cloud, "fits") == column<std::uint16_t>(file, 30));
    CHECK(cloud.find("too_wide") == nullptr);
    CHECK(notices.hold("more extra bytes than its records hold"));
    CHECK(written("out.las", cloud).records == file.records);
}

TEST_CASE("a LAS box that is zero or wrong is replaced by that of the points") {
    LasFile file{.scale = {1, 1, 1}, .offset = {}};
    const std::string rest(8, '\0');
    file.records = {little_endian(1, 20, -3) + rest, little_endian(4, 5, 6) + rest};
    for (const double claimed : {0.0, 1e9}) {
        std::string bytes = file.bytes();
        for (std::size_t i = 0; i < 6; ++i) put(bytes, 179 + 8 * i, claimed);
        const Cloud cloud = read_as("in.las", bytes);
        CHECK(cloud.xyz == Numbers{1, 20, -3, 4, 5, 6});
        CHECK(written_as("out.las", cloud).substr(179, 48) == little_endian(4.0, 1.0, 20.0, 5.0, 6.0, -3.0));
    }
}

TEST_CASE("LAS that claims more than the file holds is refused") {
    LasFile file = LasFile::random(4, 6, 3);
    file.evlrs = {{"someone", 1, "tail"}};
    const auto changed = [&](std::size_t at, auto value) {
        std::string bytes = file.bytes();
        put(bytes, at, value);
        return bytes;
    };
    check_refused(changed(247, (1ULL << 32) + 1), ErrorCode::invalid_data, "4294967297 points");
    check_refused(changed(247, 1ULL << 63), ErrorCode::invalid_data, "cut short");
    check_refused(changed(247, 4ULL), ErrorCode::invalid_data, "cut short");  // the EVLR is not a point
    check_refused(changed(96, UINT32_MAX), ErrorCode::invalid_data, "cut short");
    check_refused(changed(375 + 3 * 30 + 20, UINT64_MAX), ErrorCode::invalid_data, "EVLR");
    check_refused(changed(243, UINT32_MAX), ErrorCode::unsupported, "EVLRs");

    check_refused(changed(0, 'X'), ErrorCode::invalid_data, "not a LAS");
    check_refused(changed(25, '\5'), ErrorCode::unsupported, "LAS 1.5");
    check_refused(changed(104, '\13'), ErrorCode::unsupported, "point format 11");
    check_refused(changed(105, std::uint16_t{0}), ErrorCode::invalid_data, "too short");
    check_refused(changed(139, 0.0), ErrorCode::invalid_data, "y a scale of 0");
}

TEST_CASE("wrong counts that leave the points readable get a warning") {
    const LasFile file = LasFile::random(2, 0, 3);
    std::string bytes = file.bytes();
    put(bytes, 100, UINT32_MAX);
    put<std::uint32_t>(bytes, 107, 2);
    Notices notices;
    CHECK(read_as("in.las", bytes, {.warn = notices.sink()}).size() == 2);
    CHECK(notices.hold("4294967295 VLRs"));
    CHECK(notices.hold("has room for 3"));
}

TEST_CASE("LAS and LAZ cut at any length are refused") {
    LasFile old = LasFile::random(2, 3, 4);
    old.vlrs = {{"someone", 1, "payload"}};
    LasFile recent = LasFile::random(4, 7, 4, 2);
    recent.vlrs = {extra_bytes_vlr(descriptor("height", 4))};
    LasFile with_evlr = LasFile::random(4, 6, 4);
    with_evlr.evlrs = {{"someone", 2, "tail"}};
    for (const LasFile& file : {old, recent, with_evlr}) {
        for (const std::string& name : output_names()) {
            const TempFolder folder;
            const auto path = folder.save(name, written_as(name, file.read()));
            CHECK(io::read(path).xyz == file.xyz());
            for (auto length = file_size(path); length-- > 0;) {
                CAPTURE(length);
                resize_file(path, length);
                check_error([&] { io::read(path); }, ErrorCode::invalid_data, {name, "cut short"});
            }
        }
    }
}

TEST_CASE("the stated box is the header's claim, unless that is no box") {
    const TempFolder folder;
    std::string bytes = LasFile::random(2, 0, 3).bytes();
    const auto stated = [&](const std::array<double, 6>& max_then_min) {
        put(bytes, 179, max_then_min);
        return io::Reader(folder.save("a.las", bytes)).stated_box();
    };
    const Box box = stated({2, 1, 4, 3, 5, 5}).value_or(Box{});
    CHECK(box.min == Vector3{1, 3, 5});
    CHECK(box.max == Vector3{2, 4, 5});
    CHECK_FALSE(stated({2, 1, 3, 4, 6, 5}));
    CHECK_FALSE(stated({2, 1, 4, 3, NAN, 5}));
    CHECK_FALSE(stated({INFINITY, 1, 4, 3, 6, 5}));
    CHECK_FALSE(io::Reader(folder.save("a.xyz", "1 2 3\n")).stated_box());
}
