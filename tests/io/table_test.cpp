#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <random>

#include "io/clouds.hpp"

using namespace pointcl;
using namespace pointcl::test;

namespace {

struct Target {
    std::string name;
    bool ascii = false;
};

const std::vector<Target> targets{{"a.ply"}, {"a.ply", true}, {"a.pcd"}, {"a.pcd", true}, {"a.csv"},
                                  {"a.tsv"}, {"a.xyz"},       {"a.txt"}, {"a.asc"},       {"a.npy"}};

Cloud projected_cloud() {
    Cloud cloud{.xyz = {500000.01, 5572094.155411, -1e-7, 500001, 5572095, 1e300}};
    cloud.set(Field::from("class", std::vector<std::int8_t>{-128, 127}));
    cloud.set(Field::from("normal", std::vector<float>{0.5F, 0, -1, 512700.875F}, 2));
    cloud.set(Field::from("signed", std::vector<std::int64_t>{INT64_MIN + 1, 5}));
    cloud.set(Field::from("unsigned", std::vector<std::uint64_t>{UINT64_MAX, 5}));
    cloud.set(Field::from("scaled", std::vector<std::uint16_t>{1, 65535}));
    cloud.fields.back().scale = 0.25;
    cloud.fields.back().offset = 10;
    return cloud;
}

/// Puts another descriptor, which it closes, in the place of a standard stream for a while.
class Redirect {
public:
    Redirect(int stream, int other) : stream_(stream), saved_(dup(stream)) {
        std::fflush(stdout);
        dup2(other, stream);
        close(other);
    }
    Redirect(const Redirect&) = delete;
    Redirect& operator=(const Redirect&) = delete;
    ~Redirect() {
        dup2(saved_, stream_);
        close(saved_);
    }

private:
    int stream_;
    int saved_;
};

/// `content` must fit a pipe's buffer.
Cloud read_from_pipe(const std::string& content, const std::string& format, std::size_t memory_limit = 0) {
    int ends[2];
    REQUIRE(pipe(ends) == 0);
    REQUIRE(write(ends[1], content.data(), content.size()) == static_cast<ssize_t>(content.size()));
    close(ends[1]);
    const Redirect input(STDIN_FILENO, ends[0]);
    return io::read("-", {.format = format, .memory_limit = memory_limit});
}

}  // namespace

TEST_CASE("tables: coordinates and every kind of field survive") {
    const Cloud cloud = projected_cloud();
    for (const Target& target : targets) {
        INFO(target.name, " ", target.ascii);
        const Cloud again = read_as(target.name, written_as(target.name, cloud, {.ascii = target.ascii}));
        CHECK(again.xyz == cloud.xyz);
        if (target.name == "a.npy") continue;
        CHECK(field_values(again, "class") == Numbers{-128, 127});
        CHECK(field_values(again, "scaled") == Numbers{10.25, 16393.75});
        if (target.name == "a.pcd") {
            CHECK(field_values(again, "normal") == field_values(cloud, "normal"));
        } else {
            CHECK(field_values(again, "normal_1") == Numbers{0, 512700.875});
        }
        for (const char* name : {"signed", "unsigned"}) {
            CHECK(field_values(again, name) == field_values(cloud, name));
            CHECK(again.find(name)->bytes == cloud.find(name)->bytes);
        }
    }
}

TEST_CASE("tables: an empty cloud, and invalid points") {
    for (const Target& target : targets) {
        INFO(target.name, " ", target.ascii);
        const io::WriteOptions options{.ascii = target.ascii};
        CHECK(read_as(target.name, written_as(target.name, {}, options)).size() == 0);
        CHECK(read_as(target.name, written_as(target.name, projected_cloud().select({}), options)).size() ==
              0);
        const Cloud again = read_as(
            target.name, written_as(target.name, {.xyz = {std::nan(""), -HUGE_VAL, std::nan("")}}, options));
        REQUIRE(again.size() == 1);
        CHECK(std::isnan(again.xyz[0]));
        CHECK(again.xyz[1] == -INFINITY);
    }
}

TEST_CASE("tables: batches of any size give the same cloud") {
    std::mt19937_64 random(1);
    Cloud cloud{.xyz = Numbers(3 * 70000)};
    for (double& value : cloud.xyz) value = std::uniform_real_distribution(-1e6, 1e6)(random);
    const TempFolder folder;
    for (const Target& target : targets) {
        INFO(target.name, " ", target.ascii);
        io::write(folder / target.name, cloud, {.ascii = target.ascii});
        io::Reader reader(folder / target.name);
        io::Writer writer(folder / ("copy" + target.name), {.ascii = target.ascii});
        for (std::size_t size = 1;; size *= 7) {
            const Cloud batch = reader.read(size);
            CHECK(batch.size() <= size);
            if (batch.size() == 0) break;
            writer.write(batch);
        }
        writer.commit();
        CHECK(io::read(folder / ("copy" + target.name)).xyz == cloud.xyz);
    }
}

TEST_CASE("tables: no field name breaks a header") {
    Cloud cloud{.xyz = {1, 2, 3}};
    const Names names{"x",   "Z", "",    "_",    "a\nend_header\nDATA ascii", "a b", "a_b", "\"",
                      "(m)", "7", "# c", "x (m)"};
    for (const std::string& name : names) cloud.set(Field::from(name, Numbers{9}));
    for (const Target& target : targets) {
        if (target.name == "a.npy") continue;
        INFO(target.name, " ", target.ascii);
        const Cloud again = read_as(target.name, written_as(target.name, cloud, {.ascii = target.ascii}));
        CHECK(again.xyz == cloud.xyz);
        CHECK(again.fields.size() == names.size());
    }
}

TEST_CASE("tables: float32 is kept only while it loses nothing") {
    const Cloud narrow = read_as("a.bin", little_endian(1.F, 2.F, 3.F, 4.F));
    Cloud moved = narrow;
    moved.xyz[1] = 5572094.155411;
    const TempFolder folder;
    for (const char* name : {"a.ply", "a.pcd"}) {
        CHECK(written_as(name, narrow).ends_with(little_endian(1.F, 2.F, 3.F, 4.F)));
        CHECK(read_as(name, written_as(name, moved)).xyz == moved.xyz);
        io::Writer writer(folder / name);
        writer.write(narrow);
        check_error([&] { writer.write(moved); }, ErrorCode::invalid_argument, {"float32"});
    }
}

TEST_CASE("tables: a CRS is stored, or its loss is reported") {
    Cloud cloud{.xyz = {1, 2, 3}};
    cloud.crs = {.name = "Site grid",
                 .wkt =
                     "LOCAL_CS[\"Site grid, 100 % caf\u00E9\",\n LOCAL_DATUM[\"Site\",0],"
                     "UNIT[\"foot\",0.3048],AXIS[\"Easting\",EAST],AXIS[\"Northing\",NORTH]]"};
    for (const Target& target : targets) {
        INFO(target.name, " ", target.ascii);
        Notices notices;
        const Cloud again = read_as(
            target.name, written_as(target.name, cloud, {.ascii = target.ascii, .warn = notices.sink()}));
        const bool stores = target.name == "a.ply" || target.name == "a.pcd";
        CHECK(again.crs.wkt == (stores ? cloud.crs.wkt : ""));
        CHECK(notices.hold("CRS") == !stores);
        if (stores) CHECK(again.crs.metres_per_unit == Vector3{0.3048, 0.3048, 0.3048});
    }
}

TEST_CASE("tables: a damaged CRS gives a warning, and the points") {
    for (const char* name : {"a.ply", "a.pcd"}) {
        Notices notices;
        const std::string file = written_as(name, {.xyz = {1, 2, 3}, .crs = {.wkt = "PROJCS[\"cut"}});
        const Cloud cloud = read_as(name, file, {.warn = notices.sink()});
        CHECK(cloud.xyz == Numbers{1, 2, 3});
        CHECK(cloud.crs.wkt == "");
        CHECK(notices.hold("CRS"));
    }
}

TEST_CASE("tables: standard output and input") {
    const Cloud cloud = projected_cloud();
    const TempFolder folder;
    for (const std::string format : {"", "csv", "npy", "ply", "pcd"}) {
        CAPTURE(format);
        {
            const Redirect output(STDOUT_FILENO, open(folder.save("out", "").c_str(), O_WRONLY));
            io::write("-", cloud, {.format = format});
        }
        const std::string content = load(folder / "out");
        CHECK(content == written_as("a." + (format.empty() ? "xyz" : format), cloud));
        CHECK(read_from_pipe(content, format).xyz == cloud.xyz);
        if (format.starts_with('p')) {
            check_error([&] { read_from_pipe(content, ""); }, ErrorCode::invalid_data,
                        {"not delimited text"});
        } else {
            CHECK(read_from_pipe(content, "").xyz == cloud.xyz);
        }
        if (format.empty() || format == "csv") continue;
        check_error([&] { read_from_pipe(content.substr(0, content.size() - 1), format); },
                    ErrorCode::invalid_data, {"cut short"});
    }
}

TEST_CASE("tables: a Fortran-order .npy from a pipe must fit the memory limit") {
    std::string array = written_as("a.npy", {.xyz = Numbers(600'000, 1)});
    array.replace(array.find("False"), 5, "True ");
    CHECK(read_as("a.npy", array, {.memory_limit = 2 << 20}).size() == 200'000);
    check_error([&] { read_from_pipe(array.substr(0, 1000), "npy", 2 << 20); }, ErrorCode::out_of_memory,
                {"standard input", "10 MiB", "2 MiB"});
}

TEST_CASE("read_into adds to the reader's own batches, and to no other cloud") {
    const TempFolder folder;
    Cloud written{.xyz = {1, 2, 3, 4, 5, 6, 7, 8, 9}};
    written.set(Field::from("a", std::vector<float>{10, 20, 30}));
    io::write(folder / "a.ply", written);

    io::Reader reader(folder / "a.ply");
    Cloud cloud, foreign{.xyz = {0, 0, 0}};
    check_error([&] { reader.read_into(foreign, 1); }, ErrorCode::invalid_argument, {"empty cloud"});
    reader.read_into(cloud, 2);
    CHECK(cloud.size() == 2);
    CHECK_THROWS_AS(reader.read_into(foreign, 1), Error);
    CHECK(foreign.size() == 1);
    for (int turn = 0; turn < 2; ++turn) reader.read_into(cloud, 5);
    CHECK(cloud.xyz == written.xyz);
    CHECK(cloud.find("a")->bytes == written.find("a")->bytes);
}
