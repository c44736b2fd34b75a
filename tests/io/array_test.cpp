#include "io/clouds.hpp"

using namespace pointcl;
using namespace pointcl::test;

namespace {

const Numbers two_points{1, 2, 3, 4, 5, 6};

std::string npy(const std::string& type, const std::string& fortran, const std::string& shape) {
    const std::string text =
        "{'descr': '" + type + "', 'fortran_order': " + fortran + ", 'shape': " + shape + ", }\n";
    return "\x93NUMPY" + little_endian('\1', '\0', static_cast<short>(text.size())) + text;
}

}  // namespace

TEST_CASE("npy: both orders of rows and of bytes") {
    for (const std::string& file : {
             npy("<f4", "False", "(2, 4)") + little_endian(1.F, 2.F, 3.F, 7.F, 4.F, 5.F, 6.F, 8.F),
             npy(">f8", "False", "(2L, 4L)") + big_endian(1., 2., 3., 7., 4., 5., 6., 8.),
             npy("<f8", "True", "(2, 4)") + little_endian(1., 4., 2., 5., 3., 6., 7., 8.),
             npy(">f4", "True", "(2, 4)") + big_endian(1.F, 4.F, 2.F, 5.F, 3.F, 6.F, 7.F, 8.F),
         }) {
        const Cloud cloud = read_as("a.npy", file);
        CHECK(cloud.xyz == two_points);
        CHECK(field_values(cloud, "column4") == Numbers{7, 8});
        CHECK(read_as("a.npy", file, {.columns = {"_", "x", "y", "z"}}).xyz == Numbers{2, 3, 7, 5, 6, 8});
        check_every_cut_is_refused("a.npy", file);

        const TempFolder folder;
        io::Reader reader(folder.save("a.npy", file));
        CHECK(reader.read(1).xyz == Numbers{1, 2, 3});
        CHECK(reader.read(9).xyz == Numbers{4, 5, 6});
    }
}

TEST_CASE("npy: faults are named") {
    const auto refuses = [](const std::string& file, ErrorCode code, const std::string& words) {
        check_error([&] { read_as("a.npy", file); }, code, {"a.npy", words});
    };
    refuses(npy("<f4", "False", "(6,)"), ErrorCode::invalid_data, "[6]");
    refuses(npy("<f4", "False", "(5, 2)"), ErrorCode::invalid_data, "[5, 2]");
    refuses(npy("<f4", "True", "(4294967297, 3)"), ErrorCode::invalid_data, "4294967297");
    refuses(npy("<f4", "False", "(0, 4294967297)"), ErrorCode::unsupported, "limit");
    refuses(npy("|O", "False", "(1, 3)"), ErrorCode::unsupported, "|O");
    refuses("1 2 3\n", ErrorCode::invalid_data, "not a .npy");
}

TEST_CASE("npy: points are written as float64, and fields are reported") {
    Cloud cloud{.xyz = two_points};
    cloud.set(Field::from("density", std::vector<float>{1, 2}));
    Notices notices;
    const std::string file = written_as("a.npy", cloud, {.warn = notices.sink()});
    CHECK(file.substr(10).starts_with("{'descr': '<f8', 'fortran_order': False, 'shape': (2, 3), }"));
    CHECK(file.substr(127) == '\n' + little_endian(1., 2., 3., 4., 5., 6.));
    CHECK(notices.hold("density"));
}

TEST_CASE("npy: a header of one dimension is a tuple") {
    const TempFolder folder;
    io::OutputFile file(folder / "a.npy");
    io::write_npy_header(file, DataType::int32, std::vector<std::size_t>{7});
    file.commit();
    std::string text = "{'descr': '<i4', 'fortran_order': False, 'shape': (7,), }";
    text.resize(117, ' ');
    CHECK(load(folder / "a.npy") == "\x93NUMPY" + little_endian('\1', '\0', short{118}) + text + '\n');
}

TEST_CASE("bin: KITTI has four values a point and nuScenes five") {
    const std::string kitti = little_endian(1.F, 2.F, 3.F, 0.5F, 4.F, 5.F, 6.F, 0.25F);
    CHECK(read_as("a.bin", kitti).xyz == two_points);
    CHECK(field_values(read_as("a.bin", kitti), "intensity") == Numbers{0.5, 0.25});
    check_every_cut_is_refused("a.bin", kitti, {0, 16});

    const std::string nuscenes = little_endian(1.F, 2.F, 3.F, 9.F, 30.F, 4.F, 5.F, 6.F, 9.F, 31.F);
    CHECK(field_values(read_as("a.pcd.bin", nuscenes), "ring") == Numbers{30, 31});
    CHECK(read_as("a.bin", nuscenes, {.columns = {"x", "y", "z", "_", "_"}}).xyz == two_points);
    check_error([&] { read_as("a.bin", nuscenes); }, ErrorCode::invalid_data, {"--columns"});
}
