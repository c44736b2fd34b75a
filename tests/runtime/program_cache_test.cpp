#include <algorithm>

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

TEST_CASE("a stored tuning starts later contexts, unless it is overridden or damaged") {
    const TempFolder folder;
    const auto profiles = [&](const std::string& tuning) {
        const Context context({.cache_folder = folder.path(), .tuning = tuning});
        const Array keys = Array::upload(context, std::vector<std::uint32_t>{7});
        sort_by_key(keys, keys);
        return std::ranges::count(context.timings(), "number_keys", &StageTime::stage) == 1;
    };
    const auto store = [](const fs::path& place, const std::string& tuning) {
        return store_tuning(find_device(), {.cache_folder = place, .tuning = tuning});
    };
    CHECK_FALSE(profiles(""));
    const fs::path file = store(folder.path(), "profile=1");
    CHECK(load(file) == "pointcl-tuning 1\nprofile=1\n");
    CHECK(profiles(""));
    CHECK(profiles("group=64"));
    CHECK_FALSE(profiles("layout=default"));

    check_error([&] { store(folder.path(), "lanes=3"); }, ErrorCode::invalid_argument, {"lanes=3"});
    check_error([&] { store(file / "cannot exist", ""); }, ErrorCode::io, {"cannot write"});
    CHECK(profiles(""));
    for (const char* damaged : {"", "pointcl-tuning 1\nprofile=1,lan", "pointcl-tuning 2\nprofile=1\n"}) {
        folder.save(file.filename().string(), damaged);
        CHECK_FALSE(profiles(""));
    }
}

}  // namespace pointcl::test
