#include <cmath>

#include <doctest/doctest.h>

#include "reference/features.hpp"
#include "support/contexts.hpp"
#include "support/errors.hpp"

using namespace pointcl;
using namespace pointcl::test;

namespace {

Array upload(const Context& context, const reference::Table& rows) {
    return Array::upload(context, rows.values, {rows.count, rows.width});
}

struct Case {
    std::size_t m;
    std::size_t k;
    std::size_t n;
    bool has_bias = false;
    float negative_slope = 1;
    std::size_t max_of_rows = 1;
};

void check_product(const Context& context, const Case& wanted, GemmBackend backend) {
    INFO(wanted.m << " x " << wanted.k << " x " << wanted.n << ", runs of " << wanted.max_of_rows);
    const reference::Product product{reference::random_table(wanted.m, wanted.k, 1),
                                     reference::random_table(wanted.k, wanted.n, 2),
                                     reference::random_table(wanted.has_bias ? 1 : 0, wanted.n, 3).values,
                                     wanted.negative_slope, wanted.max_of_rows};
    GemmOptions options{{}, wanted.negative_slope, wanted.max_of_rows, backend};
    if (wanted.has_bias) options.bias = Array::upload(context, product.bias);
    const Array found = gemm(upload(context, product.left), upload(context, product.right), options);
    CHECK(found.shape() == Shape{wanted.m / wanted.max_of_rows, wanted.n});
    CHECK(product.fault(found.download<float>()) == "");
}

constexpr std::array<Case, 10> layer_cases{{
    {1, 1024, 512, true, 0},
    {500, 131, 196, true, 0.2F},
    {640, 64, 128, true, 0, 32},
    {200, 3, 64, false, 0.2F, 20},
    {26000, 5, 13, true, 0.2F, 13000},
    {300, 192, 1024, true, 0.2F, 300},
    {97, 1, 1},
    {0, 8, 8, true},
    {8, 0, 8, true, 0, 2},
    {8, 8, 0},
}};

}  // namespace

TEST_CASE("the tiled product is right for every remainder of a tile" * doctest::test_suite("small")) {
    for (const std::string& layout : layouts) {
        for (std::size_t m = 1; m <= 13; ++m) {
            check_product(shared_context(layout), {m, 5, m * 9, m % 2 == 0, 0.2F}, GemmBackend::tiled);
            check_product(shared_context(layout), {2 * m, 3, 128 - m * 8, true, 0, m}, GemmBackend::tiled);
        }
    }
}

TEST_CASE("the tiled product is right on the shapes of layers") {
    for (const std::string& layout : layouts) {
        for (const Case& each : layer_cases) check_product(shared_context(layout), each, GemmBackend::tiled);
    }
}

TEST_CASE("CLBlast's product is right on the shapes of layers") {
    for (const Case& each : layer_cases) check_product(shared_context(), each, GemmBackend::clblast);
}

TEST_CASE("CLBlast works in parts where its copies of the matrices would not fit") {
    check_product(Context({.memory_budget = 12 << 20}), {1500, 601, 601}, GemmBackend::clblast);
}

TEST_CASE("a product does not see what its memory held before") {
    const Context& context = shared_context();
    const Array poison = Array::upload(context, std::vector<float>(64, NAN), {8, 8});
    for (const GemmBackend backend : {GemmBackend::tiled, GemmBackend::clblast}) {
        CHECK(std::isnan(gemm(poison, poison, {.backend = backend}).download<float>().front()));
        check_product(context, {8, 8, 8}, backend);
    }
}

TEST_CASE("a product stays as it is while others are computed") {
    const Context& context = shared_context();
    const Array twos = Array::upload(context, std::vector<float>(4, 2), {2, 2});
    const Array eights = gemm(twos, twos);
    CHECK(gemm(eights, twos).download<float>() == std::vector<float>(4, 32));
    CHECK(eights.download<float>() == std::vector<float>(4, 8));
}

TEST_CASE("the memory that products leave behind gives way to others") {
    const Context context({.memory_budget = 1 << 20});
    check_product(context, {100, 100, 100}, GemmBackend::tiled);
    CHECK(Array::upload(context, std::vector<std::uint8_t>(1 << 20)).size() == 1 << 20);
}

TEST_CASE("a product names what does not fit") {
    const Context& context = shared_context();
    const Array wide = upload(context, reference::random_table(4, 6));
    const Array tall = upload(context, reference::random_table(6, 3));
    const Array flat = Array::upload(context, std::vector<float>(6));
    constexpr auto invalid = ErrorCode::invalid_argument;
    check_error([&] { gemm(wide, wide); }, invalid, {"[4, 6]"});
    check_error([&] { gemm(wide, flat); }, invalid, {"right", "[6]"});
    check_error([&] { gemm(wide, tall, {.bias = flat}); }, invalid, {"bias", "[3]", "[6]"});
    check_error([&] { gemm(wide, tall, {.negative_slope = 2}); }, invalid, {"negative_slope"});
    check_error([&] { gemm(wide, tall, {.max_of_rows = 3}); }, invalid, {"max_of_rows", "4"});
    check_error([&] { gemm(wide, tall, {.max_of_rows = 0}); }, invalid, {"max_of_rows"});
    check_error([&] { gemm(wide, upload(shared_context("layout=gpu"), reference::random_table(6, 3))); },
                invalid, {"contexts"});
}
