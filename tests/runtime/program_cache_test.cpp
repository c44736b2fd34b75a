#include "support/contexts.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace pointcl::test {
namespace {

namespace fs = std::filesystem;

std::vector<std::uint32_t> sort_with_cache(const fs::path& folder) {
    const Context context({.cache_folder = folder});
    const Array keys = Array::upload(context, std::vector<std::uint32_t>{7});
    return sort_by_key(keys, keys).values().download<std::uint32_t>();
}

}  // namespace

TEST_CASE("a cached program is reused, and a damaged one is rebuilt") {
    const TempFolder folder;
    const std::vector<std::uint32_t> expected{7};
    CHECK(sort_with_cache(folder.path()) == expected);
    const std::vector<fs::path> files(fs::directory_iterator(folder.path()), {});
    REQUIRE(files.size() == 1);
    const fs::path& file = files.front();

    const auto long_ago = fs::last_write_time(file) - std::chrono::hours(100);
    fs::last_write_time(file, long_ago);
    CHECK(sort_with_cache(folder.path()) == expected);
    CHECK((fs::last_write_time(file) == long_ago));

    const std::string whole = load(file);
    std::string flipped = whole;
    flipped[whole.size() / 2] ^= 1;
    for (const std::string& damaged : {std::string(), whole.substr(0, whole.size() / 2), flipped}) {
        folder.save(file.filename().string(), damaged);
        CHECK(sort_with_cache(folder.path()) == expected);
        CHECK((load(file) != damaged));
    }
    CHECK(sort_with_cache(file / "cannot exist") == expected);
}

}  // namespace pointcl::test
