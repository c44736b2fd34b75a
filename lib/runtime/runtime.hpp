#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <pointcl/context.hpp>

#include "runtime/access.hpp"
#include "runtime/buffer.hpp"
#include "runtime/kernel.hpp"
#include "runtime/quirks.hpp"
#include "runtime/tuning.hpp"

struct _cl_command_queue;  // NOLINT(bugprone-reserved-identifier): OpenCL's own name

namespace pointcl {

/// What stands behind a Context: the layers above reach OpenCL through it alone.
/// All memory and kernel calls belong inside a `stage`.
class Runtime {
public:
    /// Works on the caller's queue if there is one.
    Runtime(const Device& device, const ContextOptions& options, _cl_command_queue* queue = nullptr);
    ~Runtime();

    [[nodiscard]] const Device& device() const;
    [[nodiscard]] const Tuning& tuning() const;
    [[nodiscard]] const Quirks& quirks() const;
    [[nodiscard]] std::size_t local_memory() const;
    [[nodiscard]] _cl_command_queue* queue() const;

    /// Runs `work` while other threads wait, waits for the device, and books the time under `name`, less that
    /// of the stages inside it.
    template <class Work>
    auto stage(std::string_view name, const Work& work) {
        if constexpr (std::is_void_v<decltype(work())>) {
            run_stage(name, work);
        } else {
            std::optional<decltype(work())> result;
            run_stage(name, [&] { result.emplace(work()); });
            return std::move(*result);
        }
    }
    [[nodiscard]] std::vector<StageTime> timings() const;

    /// Reports the progress of the current stage, and throws if the caller cancels.
    void report(double fraction) const;
    /// Runs one of a stage's many steps. Whatever reports inside it reports that stage and fraction instead.
    void step(double fraction, const std::function<void()>& work);

    Buffer allocate(std::size_t bytes);
    /// A buffer of at least that size, which is handed out again once it is dropped: fresh memory costs a
    /// network as much as a small layer does. The runtime keeps little, and lets go of it when memory is
    /// short.
    Buffer scratch(std::size_t bytes);
    /// The bytes left in the budget.
    [[nodiscard]] std::size_t free_memory() const;
    [[nodiscard]] std::size_t largest_buffer() const;
    [[nodiscard]] std::size_t peak_memory() const;
    /// Throws, naming the budget that would do, unless `bytes` more fit.
    void require_memory(std::size_t bytes, std::string_view purpose) const;

    /// A new buffer that `fill` writes through a host pointer; a CPU device makes no copy.
    Buffer upload(std::size_t bytes, const std::function<void(std::byte*)>& fill);
    /// The same for the first `bytes` of a buffer that exists. It waits for the device.
    void overwrite(const Buffer& buffer, std::size_t bytes, const std::function<void(std::byte*)>& fill);
    /// Lets `use` read the first `bytes` of a buffer through a host pointer.
    void inspect(const Buffer& buffer, std::size_t bytes, const std::function<void(const std::byte*)>& use);
    void read(const Buffer& buffer, std::size_t offset, std::size_t bytes, void* destination);

    template <class T>
    Buffer upload(const std::vector<T>& values) {
        const std::size_t bytes = values.size() * sizeof(T);
        return upload(bytes, [&](std::byte* memory) { std::memcpy(memory, values.data(), bytes); });
    }

    template <class T>
    std::vector<T> download(const Buffer& buffer, std::size_t count, std::size_t first = 0) {
        std::vector<T> values(count);
        read(buffer, first * sizeof(T), count * sizeof(T), values.data());
        return values;
    }

    /// Compiles on first use. `name` must be a literal. `group` is a wish, by default Tuning::group.
    Kernel kernel(const Program& program, std::string_view name, std::size_t group = 0);
    /// Starts `items` work-items, rounded up to whole groups; none is fine.
    void launch(const Kernel& kernel, std::size_t items, const std::vector<KernelArgument>& arguments);
    void finish();

    /// Holds on to something for as long as the runtime lives.
    void keep(std::shared_ptr<void> thing);
    /// What `measure` said when this question about the device was first asked.
    bool recall(const std::string& question, const std::function<bool()>& measure);

private:
    void run_stage(std::string_view name, const std::function<void()>& work);

    struct State;
    std::unique_ptr<State> state_;
};

struct Context::Impl : Runtime {
    using Runtime::Runtime;
};

inline Runtime& runtime_of(const Context& context) {
    return *detail::Access::impl(context);
}

}  // namespace pointcl
