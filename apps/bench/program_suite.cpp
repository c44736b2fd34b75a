// The whole program, from file to file.

#include <pointcl/io.hpp>

#include "bench.hpp"
#include "process.hpp"

namespace bench {

void program_suite(const Bench& bench) {
    const Scratch scratch;
    const std::string input = scratch / "scan.las", output = scratch / "out.las";
    const auto simulate = [&](const char* points) {
        run_process({pointcl_program(), "simulate", "--quiet", "--points", points, "-o", input});
    };
    // Our cache and the drivers' own start empty.
    const auto density = [&] {
        return run_process({"env", "POINTCL_CACHE_DIR=" + scratch / "pointcl",
                            "POCL_CACHE_DIR=" + scratch / "pocl", "CUDA_CACHE_PATH=" + scratch / "nvidia",
                            pointcl_program(), "density", input, "-o", output, "--quiet", "--device",
                            bench.context.device().name()});
    };
    const auto check_output = [&] {
        const pointcl::Cloud result = pointcl::io::read(output);
        bench.require_right_density(result.xyz, result.find("density")->as<float>());
    };

    simulate("5000");
    bench.report({"first run ever, 5,000 points", density().seconds});
    bench.report({"warm run, 5,000 points", bench.race({density})[0]});
    check_output();

    simulate("10000000");
    const Usage usage = density();
    check_output();
    bench.report({"10 million points, LAS to LAS", usage.seconds});
    bench.report(
        {.name = "its peak memory, the driver included", .ours = usage.peak_bytes / 1e7, .unit = "B/point"});
}

}  // namespace bench
