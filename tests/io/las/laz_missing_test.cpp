#include "io/las/las_file.hpp"

using namespace pointcl;
using namespace pointcl::test;

TEST_CASE("without LASzip, LAZ gets a message that says what to install") {
    std::string bytes = LasFile::random(2, 0, 1).bytes();
    bytes[104] = '\x80';
    const TempFolder folder;
    check_error([&] { read_as("in.laz", bytes); }, ErrorCode::unsupported, {"in.laz", "LASzip", "install"});
    check_error([&] { io::check_writable(folder / "out.laz"); }, ErrorCode::unsupported, {"install"});
}
