#include <pointcl/pose_file.hpp>

#include <cmath>
#include <sstream>

#include <fmt/format.h>

#include "support/errors.hpp"
#include "support/files.hpp"

using namespace pointcl;
using namespace pointcl::test;

namespace {

const std::string plain = "0.6 -0.8 0 500000.25\n0.8 0.6 0 5000000.5\n0 0 1 -12.75\n0 0 0 1\n";

Pose read(const std::string& text, const io::PoseFileOptions& options = {}) {
    const TempFolder folder;
    return io::read_pose(folder.save("scan.pose", text), options);
}

double distance(const Vector3& a, const Vector3& b) {
    return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

std::string replaced(const std::string& text, char old, const std::string& with) {
    std::string changed;
    for (const char letter : text) changed += letter == old ? with : std::string(1, letter);
    return changed;
}

void check_refusal(const std::string& text, const std::string& cause) {
    INFO(text);
    check_error([&] { read(text); }, ErrorCode::invalid_data, {"scan.pose", cause});
}

}  // namespace

TEST_CASE("a pose is read as programs and people write it") {
    const std::string timed = "1305031102.17 500000.25 5000000.5 -12.75 0 0 0.447213595500 0.894427191000";
    std::string utf16 = "\xFF\xFE";
    for (const char letter : plain) utf16 += {letter, '\0'};
    for (const std::string& text : std::vector<std::string>{
             plain, utf16, "\uFEFF" + replaced(plain, '\n', "\r\n"),
             "# station 4\n\n" + replaced(plain, ' ', "\t") + "\n\n", "Transformation matrix\n" + plain,
             replaced(plain, ' ', ", "), replaced(plain, '.', ","),
             replaced(replaced(plain, ' ', ";"), '.', ","), replaced(plain, '\n', " "),
             replaced(plain, ' ', "\n"),
             "6.0e-01 -8.0e-01 0 5.0000025e+05 8.0e-01 6.0e-01 0 5.0000005e+06 0 0 1.0e+00 -1.275e+01\n",
             "0.6 -0.8 0 500000.25\n0.8 0.6 0 5000000.5\n0 0 1 -12.75",
             "[[0.6 -0.8 0. 500000.25]\n [0.8 0.6 0. 5000000.5]\n [0. 0. 1. -12.75]\n [0. 0. 0. 1.]]",
             "array([[0.6, -0.8, 0., 500000.25],\n  [0.8, 0.6, 0., 5000000.5],\n  [0., 0., 1., -12.75]])",
             "[[0.6, -0.8, 0, 500000.25], [0.8, 0.6, 0, 5000000.5], [0, 0, 1, -12.75], [0, 0, 0, 1]]",
             "T = [0.6 -0.8 0 500000.25; 0.8 0.6 0 5000000.5; 0 0 1 -12.75; 0 0 0 1];",
             "x y z qx qy qz qw\n500000.25 5000000.5 -12.75 0 0 0.447213595500 0.894427191000",
             "QW,QX,QY,QZ,X,Y,Z\n0.894427191000,0,0,0.447213595500,500000.25,5000000.5,-12.75",
             "# timestamp tx ty tz qx qy qz qw\n" + timed}) {
        INFO(text);
        Pose pose;
        CHECK_NOTHROW(pose = read(text));
        CHECK(distance(pose.apply({10, 20, 30}), {499'990.25, 5'000'020.5, 17.25}) < 1e-8);
    }
}

TEST_CASE("names above a pose give the order of its numbers") {
    for (const char* text :
         {"1.5 2 3", "# hall H\n1.5 2 3", "northing,easting,height\n2,1.5,3", "Y [m];X [m];Z [m]\n2;1,5;3",
          "y (m),x (m),z (m)\n2,1.5,3", "# Position as northing, easting, height (m)\n2 1.5 3",
          "y x z\n# levelled\n2 1.5 3", "station,y,x,z,notes\nS1,2,1.5,3,by the gate",
          "id x y z\n7 1.5 2 3"}) {
        INFO(std::string(text));
        CHECK(read(text) == Pose{.translation = {1.5, 2, 3}});
    }
    std::string warning;
    read("x (ft),y (ft),z (ft)\n1,2,3", {.warn = [&](const std::string& message) { warning = message; }});
    CHECK(warning.find("'ft' is not applied") != std::string::npos);
}

TEST_CASE("what is not one rigid pose is refused with its cause") {
    check_refusal("0.6 0.8 0 0\n-0.8 0.6 0 0\n0 0 1 0\n5 6 7 1", "transposed");
    check_refusal("0.6 0.8 0 0 -0.8 0.6 0 0 0 0 1 0 5 6 7 1", "transposed");
    check_refusal("0.6 0.8 0\n-0.8 0.6 0\n0 0 1\n5 6 7", "transposed");
    check_refusal("0.6 0.8 0 -0.8 0.6 0 0 0 1 5 6 7", "transposed");
    check_refusal("0.3048 0 0 5\n0 0.3048 0 6\n0 0 0.3048 7", "scales");
    check_refusal("0.9996 0 0 5\n0 0.9996 0 6\n0 0 1 7", "scales");
    check_refusal("1 0.2 0 5\n0 1 0 6\n0 0 1 7", "shears");
    check_refusal("0 1 0 5\n1 0 0 6\n0 0 1 7", "mirrors");
    check_refusal("1 0 0 5\n0 1 0 6\n0 0 1 7\n0 0 0 2", "last row");
    check_refusal("1 0 0 5\n0 1 0 nan\n0 0 1 7", "line 2");
    check_refusal("1 0 0 5\n0 1 O 6\n0 0 1 7", "line 2");
    check_refusal(plain + plain, "32 numbers on 8 lines");
    check_refusal(plain.substr(0, 30), "7 numbers on 2 lines");
    check_refusal("", "no line of plain numbers");
    check_refusal("1,0,0,5\n0,1,0,(6)\n0,0,1,7", "(6)");
    check_refusal("x y z heading\n5 6 7 90", "4 numbers");
    check_refusal("x y z qx qy qz qw\n5 6 7", "do not match");
    check_refusal("5 6 7 0 0 0 1", "qw may come first or last");
    check_refusal("x y z qx qy qz qw\n5 6 7 0 0 90 1", "length");
    check_refusal("roll pitch yaw\n0 0 90", "roll pitch yaw");
    check_error([] { read(std::string(70'000, '1')); }, ErrorCode::unsupported, {"limit"});
    const TempFolder folder;
    check_error([&] { io::read_pose(folder / "missing.pose"); }, ErrorCode::io, {"missing.pose"});
}

TEST_CASE("a rounded matrix becomes rigid, and still puts the anchor where the file does") {
    const Pose exact = Pose::from_quaternion({0.11, -0.23, 0.37, 0.9}, {7, 8, 9});
    for (const int decimals : {2, 3, 6, 12}) {
        CAPTURE(decimals);
        std::string text;
        Pose written = exact;
        for (std::size_t row = 0; row < 3; ++row) {
            for (double& value : written.rotation[row])
                value = std::stod(fmt::format("{:.{}f}", value, decimals));
            text += fmt::format("{} {}\n", fmt::join(written.rotation[row], " "), written.translation[row]);
        }
        const Vector3 anchor{500'000, 5'000'000, 100};
        std::string warning;
        const Pose pose = read(text, {anchor, [&](const std::string& message) { warning = message; }});
        CHECK(distance(pose.apply(anchor), written.apply(anchor)) < 1e-7);
        CHECK(distance(pose.inverse().apply(pose.apply({100, 200, 300})), {100, 200, 300}) < 1e-8);
        CHECK(distance(pose.rotation[0], exact.rotation[0]) < 2 * std::pow(10, -decimals));
        CHECK((warning.find("rounded") != std::string::npos) == (decimals < 12));
    }
}

TEST_CASE("every line of a real KITTI trajectory is a pose" * doctest::skip(no_real_data())) {
    std::istringstream lines(load(real_data() / "sequence/poses.txt"));
    int count = 0;
    for (std::string line; std::getline(lines, line); ++count) {
        std::istringstream numbers(line);
        const std::vector<double> m(std::istream_iterator<double>(numbers), {});
        CHECK(distance(read(line).apply({0, 1, 0}),
                       {m.at(1) + m.at(3), m.at(5) + m.at(7), m.at(9) + m.at(11)}) < 1e-5);
    }
    CHECK(count == 4071);
}
