#include <regex>

#include <fmt/core.h>

#include "io/clouds.hpp"

using namespace pointcl;
using namespace pointcl::test;

namespace {

const std::string pts = "2\n1.5 2 5572094.155411 -2048 0 128 255\n4 5 6 7 8 9 1\n0\n1\n0 0 0 0.25 1 2 3\n";

const std::string ptx_scanner = "9 9 9\n1 0 0\n0 1 0\n0 0 1\n";
const std::string ptx_identity = ptx_scanner + "1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1\n";
const std::string first_scan =
    "2\n2\n" + ptx_identity + "0 0 0 0.5\n1.5 2 3 0.25 1 2 3\n0.000 -0 0 0.5 0 0 0\n0 0 6 1 4 5 6\n";
const std::string ptx = first_scan + "1\n2\n" + ptx_scanner +
                        "0 1 0 0\n-1 0 0 0\n0 0 1 0\n500000.5 5000000 7 1\n" +
                        "0 0 0 0.5 0 0 0\n1 2 3 0.125 7 8 9\n";

std::string replaced(const std::string& text, const char* pattern, const char* by) {
    return std::regex_replace(text, std::regex(pattern), by);
}

void refuses(const std::string& name, const std::string& content, const std::string& words) {
    check_error([&] { read_as(name, content); }, ErrorCode::invalid_data, {name, words});
}

}  // namespace

TEST_CASE("PTS: several blocks") {
    Notices notices;
    const Cloud cloud = read_as("a.pts", pts, {.warn = notices.sink()});
    CHECK(cloud.xyz == Numbers{1.5, 2, 5572094.155411, 4, 5, 6, 0, 0, 0});
    CHECK(field_values(cloud, "intensity") == Numbers{-2048, 7, 0.25});
    CHECK(std::ranges::equal(cloud.find("blue")->as<std::uint8_t>(), Numbers{255, 1, 3}));
    CHECK(notices.text == "");
    CHECK(read_as("a.pts", "0\n").size() == 0);
    check_batches_agree("a.pts", pts);
}

TEST_CASE("PTS: the number of values gives their names") {
    const auto names = [](const std::string& row, const Names& columns = {}) {
        return field_names(read_as("a.pts", "1\n" + row, {.columns = columns}));
    };
    CHECK(names("1 2 3") == Names{});
    CHECK(names("1 2 3 4") == Names{"intensity"});
    CHECK(names("1 2 3 4 5 6") == Names{"red", "green", "blue"});
    CHECK(names("1 2 3 4 5 6 7") == Names{"intensity", "red", "green", "blue"});
    CHECK(names("1 2 3 4 5") == Names{"column4", "column5"});
    CHECK(names("1 2 3 0.6 0.8 0") == Names{"column4", "column5", "column6"});
    CHECK(names("1 2 3 4 5 6", {"_", "x", "y", "z", "time"}) == Names{"time", "column6"});
    CHECK(read_as("a.pts", "1\n1 2 3 4", {.columns = {"_", "y", "x", "z"}}).xyz == Numbers{3, 2, 4});
}

TEST_CASE("PTS: blocks with other values than the first get a warning") {
    const std::string file = "1\n1 2 3 9\n1\n4 5 6 7 8 9\n1\n7 8 9 5 1 2 3\n";
    Notices notices;
    const Cloud cloud = read_as("a.pts", file, {.warn = notices.sink()});
    CHECK(cloud.xyz == Numbers{1, 2, 3, 4, 5, 6, 7, 8, 9});
    CHECK(field_values(cloud, "intensity") == Numbers{9, 0, 5});
    CHECK(notices.hold("under line 3 have 6 values"));
    const Cloud named = read_as("a.pts", file, {.columns = {"x", "y", "z", "a", "b", "c", "d"}});
    CHECK(field_values(named, "d") == Numbers{0, 0, 3});
}

TEST_CASE("PTS: points beyond the count are read, with a warning") {
    Notices notices;
    std::string file = "1\n";
    for (int i = 0; i < 5000; ++i) file += fmt::format("{} 0 0\n", i);
    const Cloud cloud = read_as("a.pts", file + "1\n7 8 9 1\n", {.warn = notices.sink()});
    REQUIRE(cloud.size() == 5001);
    CHECK(cloud.points()[4999] == Vector3{4999, 0, 0});
    CHECK(cloud.points()[5000] == Vector3{7, 8, 9});
    CHECK(notices.hold("line 3 and on are beyond the 1 points"));
}

TEST_CASE("PTS: without a count, or with names for its columns, it is delimited text") {
    CHECK(read_as("a.pts", "1 2 3\n4 5 6\n").xyz == Numbers{1, 2, 3, 4, 5, 6});
    CHECK(read_as("a.pts", "1\nY X Z\n1 2 3\n").xyz == Numbers{2, 1, 3});
    CHECK(field_values(read_as("a.pts", "//X Y Z R G B Range\n1\n1 2 3 4 5 6 7\n"), "Range") == Numbers{7});
}

TEST_CASE("PTX: each scan is placed by its matrix, without its missing returns") {
    Notices notices;
    const Cloud cloud = read_as("a.ptx", ptx, {.warn = notices.sink()});
    CHECK(cloud.xyz == Numbers{1.5, 2, 3, 0, 0, 6, 499998.5, 5000001, 10});
    CHECK(field_values(cloud, "intensity") == Numbers{0.25, 1, 0.125});
    CHECK(field_values(cloud, "green") == Numbers{2, 5, 8});
    CHECK(field_values(cloud, "row") == Numbers{1, 1, 1});
    CHECK(field_values(cloud, "column") == Numbers{0, 1, 0});
    CHECK(field_values(cloud, "scan_number") == Numbers{1, 1, 2});
    CHECK(notices.text == "");
    CHECK(read_as("a.ptx", ptx, {.coordinates_only = true}).xyz == cloud.xyz);
    check_batches_agree("a.ptx", ptx);
}

TEST_CASE("PTX: a scan may start with a wide sky, or be nothing else") {
    std::string sky;
    for (int i = 0; i < 3000; ++i) sky += "0 0 0 0.5\n";
    CHECK(read_as("a.ptx", "3\n1000\n" + ptx_identity + sky).size() == 0);
    const Cloud cloud = read_as("a.ptx", "3001\n1\n" + ptx_identity + sky + "1 2 3 0.5 4 5 6\n");
    CHECK(field_values(cloud, "blue") == Numbers{6});
    CHECK(field_values(cloud, "column") == Numbers{3000});
}

TEST_CASE("PTS and PTX: files as people save them give the same cloud") {
    for (const auto& [name, clean] : {std::pair{"a.pts", pts}, std::pair{"a.ptx", ptx}}) {
        const std::string expected = written_as("a.csv", read_as(name, clean));
        std::string utf16 = "\xFF\xFE";
        for (const char letter : clean) utf16 += {letter, '\0'};
        const std::string commas = replaced(clean, "\\.", ",");
        for (const std::string& content :
             {"\uFEFF" + replaced(clean, "\n", "\r\n"), replaced(clean, "\n", "\r"), utf16, clean + "\x1A",
              clean.substr(0, clean.size() - 1), replaced(clean, "\n", " \n\n  "), replaced(clean, " ", "\t"),
              replaced(clean, " ", ", "), commas, replaced(replaced(commas, " ", ";"), "\n", ";;\n;;;\n"),
              "Bridge survey\n" + clean, replaced(clean, "\n", "\n# checked\n")}) {
            INFO(content);
            CHECK(written_as("a.csv", read_as(name, content)) == expected);
        }
        CHECK(read_as(name, fmt::format("\uFEFF{0}\uFEFF{0}", clean)).size() == 6);
    }
}

TEST_CASE("PTS and PTX: faults are named by line") {
    refuses("a.pts", "4294967297\n1 2 3\n", "claims 4294967297 points");
    refuses("a.pts", "3\n1.5 2.5 3.5\n4.5 5.5 6.5\n", "after 2 of the 3 points that line 1 counts");
    refuses("a.pts", "2\n1 2 3\n1\n4 5 6\n", "line 3: '1' has 1 values");
    refuses("a.pts", "2\n1 2 3 4\n4 5 6\n", "line 3: '4 5 6' has 3 values");
    refuses("a.pts", "2\n1 2 3\n4 five 6\n", "line 3: 'five' is not a number");
    refuses("a.pts", "2\n1.5 2.5 3.5\n4,5 5 6\n", "line 3: '4,5' has other decimal");
    refuses("a.pts", "1\n1 2 3 4 5 6\n1\n1 2 3 4 5 256\n", "line 4: blue is '256'");
    refuses("a.pts", std::string("1\n1 2 3\0\0", 9), "not text");
    refuses("a.ptx", "4000000000\n4000000000\n" + ptx_identity, "claims 16000000000000000000 points");
    refuses("a.ptx", "1 2 3\n", "line 1: '1 2 3' is not a scan's number of columns");
    refuses("a.ptx", first_scan + "1 2 3 0.5 1 2 3\n", "line 15:");
    refuses("a.ptx", "1\n1\n" + ptx_scanner + "1 0 0 5\n0 1 0 6\n0 0 1 7\n0 0 0 1\n1 2 3 1\n",
            "line 7: '1 0 0 5'");
    check_error([&] { read_as("a.pts", "1\n" + std::string(2 << 20, '1')); }, ErrorCode::unsupported,
                {"line 2", "limit"});
}

TEST_CASE("PTS and PTX: a cut is refused, unless it falls between scans") {
    const std::string block = "2\n1 2 3 4\n5 6 7 8\n";
    check_every_cut_is_refused("a.pts", block + block,
                               {block.size() - 1, block.size(), 2 * block.size() - 1});
    const std::string last_scan = "1\n2\n" + ptx_identity + "1 2 3 4 5 6 7\n1 2 3 4 5 6 7";
    check_every_cut_is_refused("a.ptx", first_scan + last_scan, {first_scan.size() - 1, first_scan.size()});
}
