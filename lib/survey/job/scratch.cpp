#include "survey/job/scratch.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "core/fail.hpp"

namespace pointcl::survey {

Scratch::~Scratch() {
    if (descriptor_ >= 0) ::close(descriptor_);
}

void Scratch::refuse() const {
    const std::string cause = std::generic_category().message(errno);
    fail(ErrorCode::io, "cannot keep temporary data in {}: {}; name another temporary folder",
         folder_.string(), cause);
}

std::uint64_t Scratch::reserve(std::uint64_t bytes) {
    const std::scoped_lock lock(mutex_);
    if (descriptor_ < 0) {
        const char* variable = std::getenv("TMPDIR");
        // Not /tmp, which is often memory itself.
        if (folder_.empty()) folder_ = variable && *variable ? variable : "/var/tmp";
        std::string name = folder_ / "pointcl-XXXXXX";
        descriptor_ = ::mkostemp(name.data(), O_CLOEXEC);
        if (descriptor_ < 0) refuse();
        ::unlink(name.c_str());
    }
    constexpr std::uint64_t page = 4096;
    return std::exchange(end_, end_ + (bytes + page - 1) / page * page);
}

template <class Call, class Byte>
void Scratch::transfer(Call call, std::uint64_t offset, std::span<Byte> bytes) const {
    while (!bytes.empty()) {
        errno = EIO;  // for an early end
        const ssize_t count = call(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
        if (count < 0 && errno == EINTR) continue;
        if (count <= 0) refuse();
        bytes = bytes.subspan(static_cast<std::size_t>(count));
        offset += static_cast<std::uint64_t>(count);
    }
}

Scratch::Block::Block(Scratch& scratch, std::uint64_t bytes)
    : scratch_(scratch), start_(scratch.reserve(bytes)), size_(bytes) {}

Scratch::Block::Block(Block&& other) noexcept
    : scratch_(other.scratch_), start_(other.start_), size_(std::exchange(other.size_, 0)) {}

Scratch::Block::~Block() {
    // Where the file system cannot do this, the space comes back when the job ends.
    if (size_ == 0) return;
    ::fallocate(scratch_.descriptor_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(start_),
                static_cast<off_t>(size_));
}

void Scratch::Block::write(std::uint64_t offset, std::span<const std::byte> bytes) const {
    scratch_.transfer(::pwrite, start_ + offset, bytes);
}

void Scratch::Block::read(std::uint64_t offset, std::span<std::byte> bytes) const {
    scratch_.transfer(::pread, start_ + offset, bytes);
}

}  // namespace pointcl::survey
