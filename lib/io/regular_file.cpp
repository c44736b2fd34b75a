#include "io/regular_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "core/fail.hpp"

namespace pointcl::io {
namespace {

[[noreturn]] void fail_to_read() {
    fail(ErrorCode::io, "cannot read: {}", std::generic_category().message(errno));
}

}  // namespace

RegularFile::RegularFile(const std::filesystem::path& path)
    : descriptor_(path == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                              : ::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)) {
    if (descriptor_ < 0) fail_to_read();
    struct stat status {};
    if (::fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode)) {
        ::close(descriptor_);
        fail(ErrorCode::unsupported, "LAS, LAZ and E57 must come from a regular file, not a stream");
    }
    size_ = static_cast<std::uint64_t>(status.st_size);
}

RegularFile::~RegularFile() {
    ::close(descriptor_);
}

void RegularFile::require(std::uint64_t offset, std::uint64_t count, std::string_view part) const {
    if (offset > size_ || count > size_ - offset) {
        fail(ErrorCode::invalid_data, "the file is cut short: its {} bytes do not hold {}", size_, part);
    }
}

Bytes RegularFile::read(std::uint64_t offset, std::uint64_t count, std::string_view part) const {
    require(offset, count, part);
    Bytes bytes(count);
    read_into(offset, bytes);
    return bytes;
}

void RegularFile::read_into(std::uint64_t offset, std::span<std::byte> bytes) const {
    while (!bytes.empty()) {
        const ssize_t count = ::pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
        if (count < 0 && errno == EINTR) continue;
        if (count < 0) fail_to_read();
        if (count == 0) fail(ErrorCode::io, "the input was cut short while it was open");
        bytes = bytes.subspan(static_cast<std::size_t>(count));
        offset += static_cast<std::uint64_t>(count);
    }
}

}  // namespace pointcl::io
