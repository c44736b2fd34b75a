#include "runtime/fork_guard.hpp"

#include <unistd.h>

#include <atomic>

#include "core/fail.hpp"

namespace pointcl {
namespace {

std::atomic<pid_t> owner = 0;

}  // namespace

void require_own_driver() {
    pid_t first = 0;
    if (const pid_t self = ::getpid(); owner.compare_exchange_strong(first, self) || first == self) return;
    fail(ErrorCode::device,
         "OpenCL cannot be used after a fork of a process that had used it: fork first, or start a new "
         "program, as the 'spawn' and 'forkserver' methods of Python's multiprocessing do");
}

bool has_inherited_driver() noexcept {
    const pid_t first = owner;
    return first != 0 && first != ::getpid();
}

}  // namespace pointcl
