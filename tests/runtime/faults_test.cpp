#include <algorithm>
#include <set>

#include <doctest/doctest.h>

#include <pointcl/simulate.hpp>
#include <pointcl/survey.hpp>

#include "runtime/failing_driver.hpp"
#include "support/files.hpp"

namespace pointcl::test {
namespace {

namespace fs = std::filesystem;

std::set<fs::path> files_in(const TempFolder& folder) {
    return {fs::directory_iterator(folder.path()), {}};
}

/// A cached binary can be compiled again, and a platform whose devices cannot be listed is passed over.
bool has_substitute(const std::string& call) {
    return (call.find("Program") != std::string::npos && call != "clCreateProgramWithSource") ||
           call == "clGetDeviceIDs";
}

/// Density from a file to two files.
class MainJob {
public:
    explicit MainJob(std::size_t points, std::size_t tile_points = 0)
        : job_{.inputs = {inputs_ / "scan.las"},
               .outputs = {outputs_ / "out.las", outputs_ / "out.npy"},
               .tile_points = tile_points,
               .temp_dir = outputs_.path()} {
        io::write(job_.inputs.front(), survey::simulate({.points = points}));
        REQUIRE(run(SIZE_MAX));
    }

    /// True if it gave the result. Anything but that or a clean error fails the test.
    bool run(std::size_t failing_call) {
        fail_call(failing_call);
        bool has_worked = true;
        try {
            survey::density(job_);
            if (expected_.empty()) expected_ = load(job_.outputs.back());
            CHECK((load(job_.outputs.back()) == expected_));
            for (const fs::path& output : job_.outputs) CHECK(fs::remove(output));
        } catch (const Error& error) {
            CAPTURE(std::string(error.what()));
            CHECK((error.code() == ErrorCode::device || error.code() == ErrorCode::no_device));
            has_worked = false;
        }
        CHECK(files_in(outputs_).empty());
        CHECK(driver_log().references == 0);
        CHECK(driver_log().mappings == 0);
        return has_worked;
    }

    /// Gives the calls that were survived. A launch's arguments share one check, so only the first is tried.
    std::set<std::string> fail_each_call(std::size_t stride = 1) {
        REQUIRE(run(SIZE_MAX));
        const std::vector<std::string> calls = driver_log().calls;
        REQUIRE(calls.size() > 100);
        std::set<std::string> survived;
        bool is_warming_up = true;  // on points whose answer is not needed
        for (std::size_t position = 0; position < calls.size(); position += stride) {
            if (calls[position] == "clSetKernelArg" && calls[position - 1] == calls[position]) continue;
            CAPTURE(position);
            const bool has_worked = run(position);
            if (position >= driver_log().calls.size()) continue;
            const std::string call = driver_log().calls[position];
            if (has_worked) {
                CHECK_MESSAGE((is_warming_up || has_substitute(call)), call);
                survived.insert(call);
            } else if (call.starts_with("clEnqueue")) {
                is_warming_up = false;
            }
        }
        CHECK_FALSE(is_warming_up);
        return survived;
    }

private:
    TempFolder inputs_;
    TempFolder outputs_;
    survey::Job job_;
    std::string expected_;
};

TEST_CASE("a failure of any OpenCL call gives a clean error or the right result") {
    // Large enough for the radix sort, and for buffers in host memory.
    CHECK(MainJob(90'000).fail_each_call().contains("clCreateProgramWithBinary"));
}

TEST_CASE("so it does in tiles, whose workers are threads") {
    MainJob(3'000, 1'500).fail_each_call(11);
}

TEST_CASE("a failure while a kernel is compiled leaves nothing bad in the cache") {
    const auto sorts = [](const TempFolder& cache, std::size_t failing_call) {
        fail_call(failing_call);
        try {
            const Context context({.cache_folder = cache.path()});
            const Array keys = Array::upload(context, std::vector<std::uint32_t>{7});
            CHECK(sort_by_key(keys, keys).values().download<std::uint32_t>() ==
                  std::vector<std::uint32_t>{7});
            return true;
        } catch (const Error& error) {
            CHECK(error.code() == ErrorCode::device);
            return false;
        }
    };
    REQUIRE(sorts(TempFolder(), SIZE_MAX));
    const std::vector<std::string> calls = driver_log().calls;
    REQUIRE(std::ranges::count(calls, "clCreateProgramWithSource") == 1);
    for (std::size_t position = 0; position < calls.size(); ++position) {
        if (calls[position].find("Program") == std::string::npos) continue;
        CAPTURE(position);
        const TempFolder cache;
        sorts(cache, position);
        CHECK(driver_log().references == 0);
        const bool has_entry = !files_in(cache).empty();
        CHECK(sorts(cache, SIZE_MAX));
        const std::vector<std::string> next = driver_log().calls;
        CHECK(std::ranges::count(next, "clCreateProgramWithSource") == !has_entry);
    }
}

}  // namespace
}  // namespace pointcl::test
