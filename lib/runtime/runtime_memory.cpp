// A runtime's buffers, budget and transfers.

#include <algorithm>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "runtime/fork_guard.hpp"
#include "runtime/host_memory.hpp"
#include "runtime/runtime.hpp"
#include "runtime/runtime_state.hpp"

namespace pointcl {
namespace {

constexpr std::size_t mebibyte = 1 << 20;

template <class Use>
void with_mapping(const cl::CommandQueue& queue, const Buffer& buffer, std::size_t offset, std::size_t bytes,
                  cl_map_flags flags, const Use& use) {
    if (bytes == 0) return;
    const cl::Buffer memory(buffer.native(), true);
    cl_int status = CL_SUCCESS;
    void* mapped = queue.enqueueMapBuffer(memory, CL_TRUE, flags, offset, bytes, nullptr, nullptr, &status);
    check(status, "map a buffer");
    try {
        use(static_cast<std::byte*>(mapped));
    } catch (...) {
        queue.enqueueUnmapMemObject(memory, mapped);
        throw;
    }
    check(queue.enqueueUnmapMemObject(memory, mapped), "unmap a buffer");
}

/// The driver may hold a buffer longer than we do, so it says when the memory behind it can go.
void keep_until_released(cl::Buffer& buffer, const std::shared_ptr<std::byte>& memory) {
    using Holder = std::shared_ptr<std::byte>;
    auto holder = std::make_unique<Holder>(memory);
    check(buffer.setDestructorCallback([](cl_mem, void* held) { delete static_cast<Holder*>(held); },
                                       holder.get()),
          "watch a buffer");
    std::ignore = holder.release();
}

bool computes_in_host_memory(const Runtime& runtime) {
    return runtime.device().kind() == DeviceKind::cpu && !runtime.quirks().emulator;
}

}  // namespace

std::size_t Runtime::free_memory() const {
    return state_->budget - *state_->used;
}
std::size_t Runtime::largest_buffer() const {
    return detail::Access::impl(state_->device)->largest_buffer;
}
std::size_t Runtime::peak_memory() const {
    return state_->peak;
}

void Runtime::require_memory(std::size_t bytes, std::string_view purpose) const {
    if (bytes <= free_memory()) return;
    const std::scoped_lock lock(state_->turn);
    state_->scratch.clear();
    if (bytes <= free_memory()) return;
    const std::size_t needed = *state_->used + bytes;
    fail(ErrorCode::out_of_memory, "{} needs a memory budget of at least {} bytes ({} MiB), and has {} bytes",
         purpose, needed, divide_up(needed, mebibyte), state_->budget);
}

Buffer Runtime::allocate(std::size_t bytes) {
    if (bytes == 0) return {};
    require_memory(bytes, state_->stage);
    if (bytes > largest_buffer()) {
        fail(ErrorCode::out_of_memory, "{} needs a buffer of {} bytes, and {} allows {}", state_->stage,
             bytes, device().name(), largest_buffer());
    }
    std::shared_ptr<std::byte> host;
    if (computes_in_host_memory(*this) && bytes >= mebibyte) host = allocate_host_memory(bytes);
    cl_int status = CL_SUCCESS;
    cl::Buffer buffer(state_->context, CL_MEM_READ_WRITE | (host ? CL_MEM_USE_HOST_PTR : 0), bytes,
                      host.get(), &status);
    check(status, "allocate a buffer");
    if (host) keep_until_released(buffer, host);

    state_->peak = std::max(state_->peak.load(), *state_->used += bytes);
    cl_mem native = buffer();
    // The deleter owns the buffer.
    const auto deleter = [buffer, bytes, used = state_->used](cl_mem) mutable {
        *used -= bytes;
        if (has_inherited_driver()) buffer() = nullptr;
    };
    return {{native, deleter}, bytes};
}

Buffer Runtime::scratch(std::size_t bytes) {
    // A step of training holds a few for each layer.
    constexpr std::size_t most_buffers = 256;
    const std::size_t most_bytes = std::min(state_->budget / 8, 512 * mebibyte);
    if (bytes == 0 || bytes > most_bytes) return allocate(bytes);

    // The queue runs in order, so a buffer may be reused while its last kernel has yet to run.
    std::vector<Buffer>& held = state_->scratch;
    const auto fitting = std::find_if(held.rbegin(), held.rend(), [&](const Buffer& buffer) {
        return !buffer.is_shared() && buffer.bytes() >= bytes && buffer.bytes() / 2 < bytes;
    });
    if (fitting != held.rend()) {
        std::rotate(held.rbegin(), fitting, fitting + 1);
        return held.back();
    }
    held.push_back(allocate(bytes));
    std::size_t total = 0;
    for (const Buffer& buffer : held) total += buffer.bytes();
    for (; total > most_bytes || held.size() > most_buffers; held.erase(held.begin())) {
        total -= held.front().bytes();
    }
    return held.back();
}

Buffer Runtime::upload(std::size_t bytes, const std::function<void(std::byte*)>& fill) {
    Buffer buffer = allocate(bytes);
    overwrite(buffer, bytes, fill);
    return buffer;
}

void Runtime::overwrite(const Buffer& buffer, std::size_t bytes,
                        const std::function<void(std::byte*)>& fill) {
    with_mapping(state_->queue, buffer, 0, bytes, CL_MAP_WRITE_INVALIDATE_REGION, fill);
}

void Runtime::inspect(const Buffer& buffer, std::size_t bytes,
                      const std::function<void(const std::byte*)>& use) {
    with_mapping(state_->queue, buffer, 0, bytes, CL_MAP_READ, use);
}

void Runtime::read(const Buffer& buffer, std::size_t offset, std::size_t bytes, void* destination) {
    if (bytes == 0) return;
    if (!computes_in_host_memory(*this)) {
        return check(clEnqueueReadBuffer(queue(), buffer.native(), CL_TRUE, offset, bytes, destination, 0,
                                         nullptr, nullptr),
                     "read a buffer");
    }
    // A CPU driver would copy on one core.
    with_mapping(state_->queue, buffer, offset, bytes, CL_MAP_READ, [&](const std::byte* source) {
        parallel_for(bytes, 4 * mebibyte, [&](std::size_t begin, std::size_t end) {
            std::memcpy(static_cast<std::byte*>(destination) + begin, source + begin, end - begin);
        });
    });
}

}  // namespace pointcl
