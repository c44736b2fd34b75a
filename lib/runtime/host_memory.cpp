#include "runtime/host_memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "core/fail.hpp"

namespace pointcl {

std::shared_ptr<std::byte> allocate_host_memory(std::size_t bytes) {
    if (bytes == 0) return {};
    // The system may grant more than it has, and kill the process later.
    const auto installed = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
    constexpr std::size_t huge_page = 2 << 20;
    if (bytes <= installed) bytes = (bytes + huge_page - 1) / huge_page * huge_page;
    void* memory = bytes > installed
                       ? MAP_FAILED
                       : mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) fail(ErrorCode::out_of_memory, "the host has no room for {} bytes", bytes);
#ifdef MADV_HUGEPAGE
    madvise(memory, bytes, MADV_HUGEPAGE);
#endif
    return {static_cast<std::byte*>(memory), [bytes](std::byte* start) { munmap(start, bytes); }};
}

}  // namespace pointcl
