#include <future>

#include "spatial/searches.hpp"

namespace pointcl::test {

TEST_CASE("a device is picked by kind, position or name") {
    const Device best = devices().front();
    CHECK(find_device("0").name() == best.name());
    CHECK(find_device(name_of(best.kind())).name() == best.name());
    CHECK(find_device(best.name().substr(1)).name() == best.name());
    for (const char* miss : {"no such card", "99", "99999999999999999999999"}) {
        check_error([&] { find_device(miss); }, ErrorCode::no_device, {miss, best.name()});
    }
}

TEST_CASE("arrays keep their type and shape") {
    const Floats values{1, 2, 3, 4, 5, 6};
    const Array array = Array::upload(shared_context(), values, {2, 3});
    CHECK(array.shape() == Shape{2, 3});
    CHECK(array.download<float>() == values);
    check_error([&] { std::ignore = array.download<std::int32_t>(); }, ErrorCode::invalid_argument,
                {"float32", "int32"});
    check_error([&] { Array::upload(shared_context(), values, {7}); }, ErrorCode::invalid_argument,
                {"6 values"});
    check_error([&] { Points(Array::upload(shared_context(), values)); }, ErrorCode::invalid_argument,
                {"[N, 3]"});
}

TEST_CASE("an array takes another shape, and points the first three of its columns") {
    const Array flat = Array::upload(shared_context(), std::vector<float>{1, 2, 3, 4, 5, 6, 7, 8});
    CHECK(Points(flat.reshaped({2, 4})).xyz().download<float>() == std::vector<float>{1, 2, 3, 5, 6, 7});
    CHECK(Points(Array::upload(shared_context(), std::vector<float>(), {0, 4})).size() == 0);
    CHECK(flat.shape() == Shape{8});
    check_error([&] { return flat.reshaped({3, 3}); }, ErrorCode::invalid_argument, {"[8]", "[3, 3]"});
    check_error([&] { Points(flat.reshaped({4, 2})); }, ErrorCode::invalid_argument, {"[4, 2]"});
}

TEST_CASE("the budget counts live buffers alone") {
    const Context context({.memory_budget = 1000});
    const std::vector<std::uint8_t> bytes(600);
    for (int turn = 0; turn < 3; ++turn) {
        const Array held = Array::upload(context, bytes);
        check_error([&] { Array::upload(context, bytes); }, ErrorCode::out_of_memory, {"1200 bytes"});
    }
    CHECK(context.peak_memory() == 600);
}

TEST_CASE("a run can be cancelled at any report, and the context goes on") {
    const auto points = reference::messy_cloud(20'000);
    int reports_left = 0;
    const Context context({.progress = [&](std::string_view, double) { return reports_left-- > 0; }});
    const auto run = [&] { return density(index_of(points, context)).download<float>(); };
    for (const int reports : {0, 1, 2, 3, 5}) {
        reports_left = reports;
        check_error(run, ErrorCode::cancelled);
    }
    reports_left = 1'000'000;
    CHECK(reference::Judge{points, index_of(points).origin(), nullptr, 50}.density(10, {}, run()) == "");

    std::vector<std::string> stages;
    for (const StageTime& time : context.timings()) stages.push_back(time.stage);
    std::ranges::sort(stages);
    CHECK(stages == std::vector<std::string>{"compile", "density", "download", "index", "upload"});
}

TEST_CASE("threads share a context") {
    const Context context;
    std::vector<std::future<std::string>> faults(6);
    for (unsigned seed = 0; seed < faults.size(); ++seed) {
        faults[seed] = std::async(std::launch::async, [=] {
            return knn_fault(reference::messy_cloud(4000, seed), {}, context, 200);
        });
    }
    for (auto& fault : faults) CHECK(fault.get() == "");
}

TEST_CASE("results outlive the handles that made them") {
    const Array values = density(index_of(on_x_axis({0, 2}), Context()), {.k = 1});
    CHECK(values.download<float>() == Floats{0.5, 0.5});
}

TEST_CASE("a wrong tuning is refused") {
    for (const char* tuning : {"lanes=4", "group=3", "speed=11", "lanes", "sort_bits=64", "gemm=fast"}) {
        check_error([&] { Context({.tuning = tuning}); }, ErrorCode::invalid_argument, {tuning});
    }
}

}  // namespace pointcl::test
