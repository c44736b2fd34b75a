#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <random>
#include <span>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "core/fail.hpp"

namespace pointcl {

/// A file that replaces its path whole on `commit`, or leaves no trace. "-" is standard output.
class WholeFile {
public:
    using Path = std::filesystem::path;

    explicit WholeFile(const Path& path)
        : name_(path == "-" ? "standard output" : path.string()), target_(path) {
        open();
    }
    WholeFile(const WholeFile&) = delete;
    WholeFile& operator=(const WholeFile&) = delete;

    ~WholeFile() {
        if (descriptor_ >= 0) ::close(descriptor_);
        if (!temporary_.empty()) ::unlink(temporary_.c_str());
    }

    void append(std::span<const std::byte> bytes) {
        require_open();
        if (buffer_.size() + bytes.size() > buffer_bytes) flush();
        if (bytes.size() > buffer_bytes) {
            put(size_, bytes);
        } else {
            buffer_.insert(buffer_.end(), bytes.begin(), bytes.end());
        }
        size_ += bytes.size();
    }

    void overwrite(std::uint64_t offset, std::span<const std::byte> bytes) {
        require_open();
        if (stream_) refuse("this format needs a regular file, not a stream");
        if (offset > size_ || bytes.size() > size_ - offset)
            fail(ErrorCode::invalid_argument, "{}: cannot overwrite {} bytes at {} of {}", name_,
                 bytes.size(), offset, size_);
        flush();
        put(offset, bytes);
    }

    [[nodiscard]] bool can_overwrite() const { return !stream_; }
    [[nodiscard]] std::uint64_t size() const { return size_; }

    /// A durable file, and its name, are on the disk when this returns.
    void commit(bool is_durable = false) {
        require_open();
        flush();
        open_for_writing_ = false;
        // After a power cut, the rename may have reached the disk without the data, and the old file may have
        // been the only copy of the input. A new file puts nothing at risk, so it does not wait.
        if (replaces_ || is_durable) check(::fsync(descriptor_) == 0 || errno == EINVAL || errno == ENOTSUP);
        if (!stream_ && temporary_.empty()) {  // a link cannot replace a file, so it takes two steps
            const Path path = unused_name();
            const std::string self = fmt::format("/proc/self/fd/{}", descriptor_);
            check(::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) == 0);
            temporary_ = path;
        }
        check(::close(std::exchange(descriptor_, -1)) == 0);  // network file systems report a full disk here
        if (!stream_) check(::rename(temporary_.c_str(), target_.c_str()) == 0);
        temporary_.clear();
        if (is_durable && !stream_) sync_folder();
    }

private:
    static constexpr std::size_t buffer_bytes = std::size_t{1} << 16;
    static constexpr std::uint64_t write_back_bytes = std::uint64_t{4} << 20;
    static constexpr mode_t default_mode = 0666;  // less the umask

    /// Unlike std::filesystem::canonical, this also follows a link to a file that does not exist yet.
    static Path follow_links(Path path) {
        std::error_code error;
        while (true) {
            const Path next = std::filesystem::read_symlink(path, error);
            if (error) return path;
            path = path.parent_path() / next;
        }
    }

    [[noreturn]] void refuse(std::string_view cause) const {
        fail(ErrorCode::io, "{}: cannot write: {}", name_, cause);
    }

    void check(bool succeeded) const {
        if (!succeeded) refuse(std::generic_category().message(errno));
    }

    void open() {
        stream_ = target_ == "-";
        if (stream_) return;
        struct stat old {};
        const bool exists = ::stat(target_.c_str(), &old) == 0;
        check(exists || errno == ENOENT);  // also catches a loop of links
        if (S_ISDIR(old.st_mode)) refuse("it is a directory");
        if (exists) check(::access(target_.c_str(), W_OK) == 0);
        stream_ = exists && !S_ISREG(old.st_mode);
        if (stream_) return;
        if (!target_.has_filename()) refuse("the path has no file name");

        std::error_code ignored;
        target_ = follow_links(std::filesystem::absolute(target_, ignored));
        open_temporary();
        replaces_ = exists;
        if (exists) {
            // Both are refused on some file systems, and the owner unless we are root: no reason to fail.
            [[maybe_unused]] const int owner_result = ::fchown(descriptor_, old.st_uid, old.st_gid);
            ::fchmod(descriptor_, old.st_mode & ACCESSPERMS);
        }
    }

    /// A file without a name vanishes even after a kill, but not every file system has them.
    void open_temporary() {
        const Path folder = target_.parent_path();
#ifdef O_TMPFILE
        if (::access("/proc/self/fd", X_OK) == 0) {
            descriptor_ = ::open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, default_mode);
            if (descriptor_ >= 0) return;
        }
#endif
        const Path path = unused_name();
        descriptor_ = ::open(path.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, default_mode);
        if (descriptor_ < 0) {
            const std::string cause = std::generic_category().message(errno);
            refuse(fmt::format("folder {}: {}", folder.string(), cause));
        }
        temporary_ = path;
    }

    [[nodiscard]] Path unused_name() const {
        std::random_device random;
        return target_.parent_path() / fmt::format(".pointcl-{:08x}{:08x}.tmp", random(), random());
    }

    /// A pipe is opened late, since opening it waits for its reader and closing it ends the reader's input.
    void open_stream() {
        descriptor_ = target_ == "-" ? ::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                                     : ::open(target_.c_str(), O_WRONLY | O_CLOEXEC);
        check(descriptor_ >= 0);
    }

    void put(std::uint64_t offset, std::span<const std::byte> bytes) {
        open_for_writing_ = false;  // stays so after a failure, which forbids a commit
        if (descriptor_ < 0) open_stream();
        while (!bytes.empty()) {
            const ssize_t count =
                stream_ ? ::write(descriptor_, bytes.data(), bytes.size())
                        : ::pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
            if (count < 0 && errno == EINTR) continue;
            check(count > 0);
            bytes = bytes.subspan(static_cast<std::size_t>(count));
            offset += static_cast<std::uint64_t>(count);
        }
#ifdef SYNC_FILE_RANGE_WRITE
        // The disk works while we do, which leaves little for `commit` to wait for.
        if (replaces_ && offset >= handed_to_disk_ + write_back_bytes) {
            const std::uint64_t end = offset - offset % write_back_bytes;
            ::sync_file_range(descriptor_, static_cast<off_t>(handed_to_disk_),
                              static_cast<off_t>(end - handed_to_disk_), SYNC_FILE_RANGE_WRITE);
            handed_to_disk_ = end;
        }
#endif
        open_for_writing_ = true;
    }

    void flush() {
        put(size_ - buffer_.size(), buffer_);
        buffer_.clear();
    }

    void require_open() const {
        if (!open_for_writing_)
            fail(ErrorCode::invalid_argument, "{}: the file has already committed or failed", name_);
    }

    /// Not every folder can be opened or synced, and the file is whole by now: no reason to fail.
    void sync_folder() const {
        const int folder = ::open(target_.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (folder < 0) return;
        ::fsync(folder);
        ::close(folder);
    }

    std::string name_;
    Path target_;
    Path temporary_;  // empty while the file has no name
    int descriptor_ = -1;
    bool stream_ = false;
    bool replaces_ = false;
    bool open_for_writing_ = true;
    std::uint64_t handed_to_disk_ = 0;
    std::uint64_t size_ = 0;
    std::vector<std::byte> buffer_;
};

}  // namespace pointcl
