#include <algorithm>
#include <numeric>
#include <random>

#include "support/contexts.hpp"
#include "support/errors.hpp"

namespace pointcl::test {
namespace {

template <class Key>
void check_sort(const Context& context, std::size_t count, SortMethod method) {
    std::mt19937_64 random(count);
    std::vector<Key> keys(count);
    // A third each: any key, one of a few, and the greatest, which padding must not displace.
    for (Key& key : keys) key = std::array<Key, 3>{Key(random()), Key(random() % 5), Key(-1)}[random() % 3];
    std::vector<std::int32_t> rows(count);
    std::iota(rows.rbegin(), rows.rend(), 0);
    const SortedPairs sorted =
        sort_by_key(Array::upload(context, keys), Array::upload(context, rows), {method});

    std::ranges::stable_sort(rows, {}, [&](std::int32_t row) { return keys[count - 1 - row]; });
    std::ranges::sort(keys);
    INFO(count, " keys of ", sizeof(Key), " bytes, method ", static_cast<int>(method));
    CHECK((sorted.keys().download<Key>() == keys));
    CHECK((sorted.values().download<std::int32_t>() == rows));
}

}  // namespace

TEST_CASE("both sorts are stable, in and past one tile" * doctest::test_suite("small")) {
    for (const std::string& layout : layouts) {
        for (const SortMethod method : {SortMethod::bitonic, SortMethod::radix}) {
            check_sort<std::uint64_t>(shared_context(layout), 37, method);
            check_sort<std::uint32_t>(shared_context(layout), 1100, method);
        }
    }
}

TEST_CASE("sorts take any count") {
    for (const std::string& layout : layouts) {
        for (const std::size_t count :
             {0, 1, 2, 3, 8, 9, 1023, 1024, 1025, 2049, 8192, 8193, 16385, 70001, 300000}) {
            for (const SortMethod method : {SortMethod::automatic, SortMethod::bitonic, SortMethod::radix}) {
                check_sort<std::uint32_t>(shared_context(layout), count, method);
                check_sort<std::uint64_t>(shared_context(layout), count, method);
            }
        }
    }
}

TEST_CASE("sort_by_key refuses arrays that do not go together") {
    const Array keys = Array::upload(shared_context(), std::vector<std::uint32_t>(3));
    const Array floats = Array::upload(shared_context(), std::vector<float>(2));
    check_error([&] { sort_by_key(floats, floats); }, ErrorCode::invalid_argument, {"float32"});
    check_error([&] { sort_by_key(keys, floats); }, ErrorCode::invalid_argument, {"3 keys", "not 2"});
    check_error([&] { sort_by_key(keys, Array::upload(Context(), std::vector<float>(3))); },
                ErrorCode::invalid_argument, {"different contexts"});
}

}  // namespace pointcl::test
