#include <clocale>
#include <locale>

#include "io/clouds.hpp"

using namespace pointcl;
using namespace pointcl::test;

namespace {

const Numbers two_points{1.5, 2.5, -3.5, 4, 5, 6};

std::string utf16(const std::string& ascii, bool big) {
    std::string bytes = big ? "\xFE\xFF" : "\xFF\xFE";
    for (const char letter : ascii) bytes += big ? big_endian(short{letter}) : little_endian(short{letter});
    return bytes;
}

std::string repeated(const std::string& text, std::size_t times) {
    std::string all;
    while (times-- > 0) all += text;
    return all;
}

void refuses(const std::string& file, const std::string& words, ErrorCode code = ErrorCode::invalid_data) {
    CAPTURE(file.substr(0, 100));
    check_error([&] { read_as("a.csv", file); }, code, {"a.csv", words});
}

}  // namespace

TEST_CASE("text: files as people save them give the same points") {
    for (const std::string& file : Names{
             "1.5 2.5 -3.5\n4 5 6\n",
             "  1.5\t\t2.5 -3.5  \r\n\r\n \n+4\t5\t6e0",
             "1.5,2.5,-3.5\r4,5,6\r",
             "1.5, 2.5, -3.5,\n4, 5, 6,\n,,,\n",
             "1.5|2.5|-3.5\n4|5|6\n\x1A",
             "1,5;2,5;-3,5\n4;5;6\n",
             "1,5 2,5 -3,5\n4 5 6\n",
             "1,5\t2,5\t\u22123,5\n4\t5\t6\n",
             "\"1,5\",\"2,5\",\"-3,5\"\n4,5,6\n",
             "\uFEFF1.5,2.5,-3.5\n4,5,6\n",
             "\uFEFFZ,Y,X\n-3.5,2.5,1.5\n\uFEFFZ,Y,X\n6,5,4\n",
             "My first scan\n2\n1.5 2.5 -3.5\n4 5 6\n",
             "# x 1 y 2 z 3\n# the z y x of a scan\n1.5 2.5 -3.5 # first\n// 7 8 9\n4 5 6\n",
             "//Y,X,Z\n2\n2.5,1.5,-3.5\n5,4,6 # last\n",
             "# columns: z y x\n-3.5 2.5 1.5\n6 5 4\n",
             "# z, y, x\n-3.5 2.5 1.5\n6 5 4\n",
             "sep=;\nSurvey of 3 May;;\n\"y\";\"x\";\"z\"\nm;m;m\n---;---;---\n2,5;1,5;-3,5\n;;\n5;4;6\n",
             "Origin,10,20,30\nx,y,z\n1.5,2.5,-3.5\n4,5,6\n",
             "Point,Northing (m),Easting [m],Elevation_m,Code\n1,2.5,1.5,-3.5,\"a, \"\"b\"\"\"\n2,5,4,6\n",
             "Name,\"Y\n(m)\",X,Z\n\"two\r\nlines\",2.5,1.5,-3.5\n12\" pipe,5,4,6\n",
             "Y (m) X (m) Z (m) note\n2.5 1.5 -3.5 big oak 2\n5 4 6\n",
             ",x,y,z,height\n0,1.5,2.5,-3.5,9\n1,4,5,6,9\n",
             "P1,1.5,2.5,-3.5,TREE\nP2,4,5,6\n",
             utf16("y\tx\tz\r\n2.5\t1.5\t-3.5\r\n5\t4\t6\r\n", false),
             utf16("1.5 2.5 -3.5\n4 5 6", true),
         }) {
        CAPTURE(file);
        Cloud cloud;
        CHECK_NOTHROW(cloud = read_as("a.txt", file));
        CHECK(cloud.xyz == two_points);
    }
}

TEST_CASE("text: marks between thousands") {
    for (const char* file : {"\"1,234.5\",\"5,572,094\",3", "1.234,5;5.572.094;3",
                             "1 234,5\t5\u00A0572\u00A0094\t3", "1'234.5;5'572'094;3"}) {
        CAPTURE(file);
        CHECK(read_as("a.csv", file).xyz == Numbers{1234.5, 5572094, 3});
    }
    CHECK(read_as("a.txt", "7,5 200,25 300,5\n").xyz == Numbers{7.5, 200.25, 300.5});
    Notices notices;
    CHECK(read_as("a.tsv", "1,234\t2\t3", {.warn = notices.sink()}).xyz == Numbers{1.234, 2, 3});
    CHECK(notices.hold("decimal mark"));
    refuses("1,234;2.345;3", "line 1: '1,234' beside '2.345'");
    refuses("x;y;z\n1.5;2.5;3.5\n1.5;2.5;3.5\n1,234;2;3", "line 4");
}

TEST_CASE("text: a German locale changes nothing") {
    struct GermanNumbers : std::numpunct<char> {
        char do_decimal_point() const override { return ','; }
        char do_thousands_sep() const override { return '.'; }
        std::string do_grouping() const override { return "\3"; }
    };
    std::locale::global(std::locale(std::locale::classic(), new GermanNumbers));
    if (!std::setlocale(LC_ALL, "de_DE.UTF-8"))
        MESSAGE("de_DE.UTF-8 is not installed, so only C++ is in German");
    CHECK(written_as("a.xyz", read_as("a.xyz", "1234.5 2.5 -3.5\n")) == "1234.5 2.5 -3.5\n");
    std::locale::global(std::locale::classic());
}

TEST_CASE("text: what is in doubt is refused by line and cause") {
    refuses("x,y,z\n1,5,2,5,3,5\n", "line 1: the header 'x,y,z' has 3 names, but the rows have 6");
    refuses("x,y,intensity\n1,2,3\n", "no column for z");
    refuses("x,y,z,X\n1,2,3,4\n", "twice");
    refuses("Point ID x y z\n1 2 3 4\n", "5 names");
    refuses("1,500000.5,5000000.5,10.5\n2,500001.5,5000001.5,10.5\n", "--columns");
    refuses("1,2,3\n4,5,6\n7,8\n", "line 3");
    refuses("1,2,3\r\n4,5,6\r\n\r\n7,8,9,10\r\n", "line 4");
    refuses("1,oops,3\n4,5,6\n", "line 1: y is 'oops'");
    refuses("x,y,z\n1,2,3\nTotal,2,3\n", "line 3: x is 'Total'");
    refuses("x,y,z,note\n1,2,3,\"a\nb\"\n4,5,six,c\n", "line 4");
    refuses("x,y,z,note\n1,2,3,\"open\n4,5,6,b\n", "line 2: a quote is never closed");
    refuses("1 2\n3 4\n", "line 1");
    refuses(std::string("PK\3\4\0\0", 6), "not text");
    refuses(repeated("1 2 3\n", 5000) + repeated("1 2 ?\n", 5000), "line 5001:");
    refuses("1 2 3\n" + std::string((1 << 20) + 1, '1'), "line 2 is longer", ErrorCode::unsupported);
    refuses(repeated("1 ", 16385), "limit", ErrorCode::unsupported);
}

TEST_CASE("text: no row is lost without a word") {
    for (const std::string error : {"#DIV/0!", "#REF!", "#NAME?", "#WERT!"}) {
        refuses("x,y,z\n" + error + ",2,3\n4,5,6\n", "line 2: x is '" + error);
        refuses("4,5,6\n" + error + ",2,3\n", "line 2: x is '" + error);
        refuses(error + "\t2\t3\n4\t5\t6\n", "line 1: x is '" + error);
    }
    refuses("1 2 3\n4,5,6\n7,8,9\n", "line 1");
    refuses("x,y,z\n1;2;3\n4,5,6\n7,8,9\n", "line 2");
    for (const char* file :
         {"x,y,z\n#####,2,3\n4,5,6\n", "4 5 6\n#1 2 3\n", "# none\n#1;2;3;4\n#2;5;6;7\n"}) {
        CAPTURE(file);
        Notices notices;
        CHECK(read_as("a.csv", file, {.warn = notices.sink()}).size() < 2);
        CHECK(notices.hold("line 2"));
    }
    Notices notices;
    CHECK(read_as("a.csv", "#NOTE! in feet\n# 1 2 3\n4 5 6\n", {.warn = notices.sink()}).size() == 1);
    CHECK(notices.text == "");
}

TEST_CASE("text: further columns become fields") {
    Notices notices;
    const Cloud cloud =
        read_as("a.csv", "x,y,z,time,a,a,code\n1,2,3,1700000000000000001,7,,OAK\n,5,6,2,?,8,ASH\n",
                {.warn = notices.sink()});
    REQUIRE(field_names(cloud) == Names{"time", "a", "a_2"});
    CHECK(cloud.fields[0].as<std::int64_t>()[0] == 1700000000000000001);
    CHECK(std::isnan(cloud.xyz[3]));
    CHECK(std::isnan(cloud.fields[1].value(1)));
    CHECK(std::isnan(cloud.fields[2].value(0)));
    CHECK(cloud.fields[2].value(1) == 8);
    CHECK(notices.hold("'code' holds text"));
    CHECK(notices.hold("line 3"));
    CHECK(field_names(read_as("a.xyz", "1 2 3 4\n")) == Names{"column4"});
    CHECK(read_as("a.xyz", "1 2 3 4\n", {.coordinates_only = true}).fields.empty());
}

TEST_CASE("text: an option names the columns") {
    const std::string file = "a b c d e\n1 2.5 1.5 -3.5 7\n2 5 4 6 8\n";
    const Cloud cloud = read_as("a.txt", file, {.columns = {"_", "y", "x", "z", "ring"}});
    CHECK(cloud.xyz == two_points);
    CHECK(field_names(cloud) == Names{"ring"});
    check_error([&] { read_as("a.txt", file, {.columns = {"x", "y"}}); }, ErrorCode::invalid_argument, {"z"});
    check_error(
        [&] {
            read_as("a.txt", "1 2 3", {.columns = {"_", "x", "y", "z"}});
        },
        ErrorCode::invalid_argument);
}

TEST_CASE("text: longitude and latitude are degrees") {
    const Cloud cloud = read_as("a.csv", "lat,lon,alt\n50,8,100\n");
    CHECK(cloud.xyz == Numbers{8, 50, 100});
    CHECK(cloud.crs.geographic);
}

TEST_CASE("text: no rows are an empty cloud") {
    for (const char* file : {"", "\n\n", "# nothing\n", "x;y;z\n"}) CHECK(read_as("a.csv", file).size() == 0);
}

TEST_CASE("text: what is written") {
    Cloud cloud{.xyz = {500000, 5572094.155411, -0.1}};
    CHECK(written_as("a.xyz", cloud) == "500000 5572094.155411 -0.1\n");
    cloud.set(Field::from("=1+1", std::vector<float>{0.1F}));
    cloud.set(Field::from("a b,@c\n", std::vector<std::int8_t>{-5}));
    CHECK(written_as("a.csv", cloud) == "x,y,z,_=1+1,a b_@c_\n500000,5572094.155411,-0.1,0.1,-5\n");
    CHECK(written_as("a.tsv", cloud).starts_with("x\ty\tz\t_=1+1\t"));
    CHECK(written_as("a.txt", cloud).starts_with("# x y z _=1+1 a_b_@c_\n"));
}
