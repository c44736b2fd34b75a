#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "runtime/opencl.hpp"
#include "runtime/program_cache.hpp"
#include "runtime/runtime.hpp"

namespace pointcl {

struct Runtime::State {
    State(const Device& chosen, const ContextOptions& options, cl_command_queue adopted);

    Device device;
    cl::Device native;
    Tuning tuning;
    Progress progress;
    cl::Context context;
    cl::CommandQueue queue;

    ProgramCache cache;
    std::map<std::string, cl::Program> programs;
    std::map<std::string, cl::Kernel> kernels;

    std::size_t budget;
    /// Shared with the buffers, which any thread may drop at any time.
    std::shared_ptr<std::atomic<std::size_t>> used = std::make_shared<std::atomic<std::size_t>>(0);
    std::atomic<std::size_t> peak = 0;
    std::vector<Buffer> scratch;  ///< The one used last comes last.

    std::set<std::shared_ptr<void>> kept;
    std::map<std::string, bool> answers;

    std::recursive_mutex turn;
    std::string_view stage;
    std::optional<std::pair<std::string_view, double>> step;  ///< Its stage and fraction.
    double booked_seconds = 0;
    std::vector<StageTime> timings;
};

}  // namespace pointcl
