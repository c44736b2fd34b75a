// A runtime's set-up, stages and launches. Its memory is in runtime_memory.cpp.

#include "runtime/runtime.hpp"

#include <algorithm>
#include <bit>
#include <chrono>
#include <utility>

#include "core/fail.hpp"
#include "runtime/cache_folder.hpp"
#include "runtime/fork_guard.hpp"
#include "runtime/runtime_state.hpp"

namespace pointcl {
namespace {

constexpr std::string_view compile_stage = "compile";

cl::Context open_context(const cl::Device& device, cl_command_queue adopted) {
    cl_int status = CL_SUCCESS;
    cl::Context context = adopted ? cl::CommandQueue(adopted, true).getInfo<CL_QUEUE_CONTEXT>(&status)
                                  : cl::Context(device, nullptr, nullptr, nullptr, &status);
    check(status, "open a context");
    return context;
}

cl::CommandQueue open_queue(const cl::Context& context, const cl::Device& device, cl_command_queue adopted) {
    if (adopted) return cl::CommandQueue(adopted, true);
    cl_int status = CL_SUCCESS;
    cl::CommandQueue queue(context, device, 0, &status);
    check(status, "open a queue");
    return queue;
}

}  // namespace

Runtime::State::State(const Device& chosen, const ContextOptions& options, cl_command_queue adopted)
    : device(chosen),
      native(detail::Access::impl(chosen)->native),
      tuning(choose_tuning(chosen, options)),
      progress(options.progress),
      context(open_context(native, adopted)),
      queue(open_queue(context, native, adopted)),
      cache(context, chosen, cache_folder(options)),
      budget(std::min(options.memory_budget ? options.memory_budget : SIZE_MAX, chosen.memory() / 10 * 9)) {}

Runtime::Runtime(const Device& device, const ContextOptions& options, cl_command_queue queue) {
    require_own_driver();
    state_ = std::make_unique<State>(device, options, queue);
}

Runtime::~Runtime() {
    if (has_inherited_driver()) std::ignore = state_.release();
}

const Device& Runtime::device() const {
    return state_->device;
}
const Tuning& Runtime::tuning() const {
    return state_->tuning;
}
const Quirks& Runtime::quirks() const {
    return detail::Access::impl(state_->device)->quirks;
}
std::size_t Runtime::local_memory() const {
    return detail::Access::impl(state_->device)->local_memory;
}
cl_command_queue Runtime::queue() const {
    return state_->queue();
}

void Runtime::run_stage(std::string_view name, const std::function<void()>& work) {
    require_own_driver();
    State& state = *state_;
    const std::scoped_lock lock(state.turn);
    if (!state.stage.empty()) finish();  // what the outer stage has queued is its own time
    const auto start = std::chrono::steady_clock::now();
    const double booked_before = state.booked_seconds;
    const std::string_view outer = std::exchange(state.stage, name);
    const auto abandon = [&] {
        state.stage = outer;
        state.queue.finish();
    };
    try {
        work();
        finish();
    } catch (const std::bad_alloc&) {
        abandon();
        fail(ErrorCode::out_of_memory, "{}: the host is out of memory", name);
    } catch (...) {
        abandon();
        throw;
    }
    state.stage = outer;

    const std::chrono::duration<double> whole = std::chrono::steady_clock::now() - start;
    const double own = whole.count() - (state.booked_seconds - booked_before);
    state.booked_seconds += own;
    auto entry = std::ranges::find(state.timings, name, &StageTime::stage);
    if (entry == state.timings.end()) entry = state.timings.insert(entry, {std::string(name)});
    entry->seconds += own;
}

std::vector<StageTime> Runtime::timings() const {
    require_own_driver();
    const std::scoped_lock lock(state_->turn);
    return state_->timings;
}

void Runtime::report(double fraction) const {
    const State& state = *state_;
    if (state.step && state.stage != compile_stage) {
        pointcl::report(state.progress, state.step->first, state.step->second);
    } else {
        pointcl::report(state.progress, state.stage, fraction);
    }
}

void Runtime::step(double fraction, const std::function<void()>& work) {
    report(fraction);
    if (state_->step) return work();
    state_->step.emplace(state_->stage, fraction);
    try {
        work();
    } catch (...) {
        state_->step.reset();
        throw;
    }
    state_->step.reset();
}

Kernel Runtime::kernel(const Program& program, std::string_view name, std::size_t group) {
    State& state = *state_;
    const std::string defines = fmt::format("-DLANES={} {}", state.tuning.lanes, program.defines);
    const std::string program_key = fmt::format("{} {}", program.file, defines);
    cl::Kernel& kernel = state.kernels[fmt::format("{} {}", name, program_key)];
    cl_int status = CL_SUCCESS;
    if (!kernel()) {
        cl::Program& built = state.programs[program_key];
        if (!built()) {
            stage(compile_stage, [&] {
                report(0);
                built = state.cache.build(program.file, defines);
            });
        }
        kernel = cl::Kernel(built, std::string(name).c_str(), &status);
        check(status, fmt::format("create the kernel {}", name));
    }
    const std::size_t limit = kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(state.native, &status);
    check(status, "ask for a kernel's work-group size");
    const std::size_t device_limit = detail::Access::impl(state.device)->largest_group;
    return {kernel(), name,
            std::bit_floor(std::min({group ? group : state.tuning.group, limit, device_limit}))};
}

void Runtime::launch(const Kernel& kernel, std::size_t items, const std::vector<KernelArgument>& arguments) {
    if (items == 0) return;
    const auto enqueue = [&] {
        cl_int status = CL_SUCCESS;
        for (cl_uint i = 0; i < arguments.size() && status == CL_SUCCESS; ++i) {
            status = clSetKernelArg(kernel.native, i, arguments[i].size(), arguments[i].data());
        }
        const std::size_t global = round_up(items, kernel.group);
        if (status == CL_SUCCESS) {
            status = clEnqueueNDRangeKernel(queue(), kernel.native, 1, nullptr, &global, &kernel.group, 0,
                                            nullptr, nullptr);
        }
        check(status, fmt::format("launch the kernel {}", kernel.name));
    };
    if (state_->tuning.profile) {
        stage(kernel.name, enqueue);
    } else {
        enqueue();
    }
}

void Runtime::finish() {
    check(state_->queue.finish(), "finish its work");
}

void Runtime::keep(std::shared_ptr<void> thing) {
    state_->kept.insert(std::move(thing));
}

bool Runtime::recall(const std::string& question, const std::function<bool()>& measure) {
    const auto known = state_->answers.find(question);
    if (known != state_->answers.end()) return known->second;
    return state_->answers.emplace(question, measure()).first->second;
}

}  // namespace pointcl
