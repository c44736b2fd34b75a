#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <system_error>
#include <utility>

#include <pointcl/io.hpp>

#include "core/fail.hpp"
#include "io/file_name.hpp"

namespace pointcl::io {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t buffer_bytes = std::size_t{1} << 16;
constexpr std::uint64_t write_back_bytes = std::uint64_t{4} << 20;
constexpr mode_t default_mode = 0666;  // less the umask

/// Unlike fs::canonical, this also follows a link to a file that does not exist yet.
fs::path follow_links(fs::path path) {
    std::error_code error;
    while (true) {
        const fs::path next = fs::read_symlink(path, error);
        if (error) return path;
        path = path.parent_path() / next;
    }
}

}  // namespace

struct OutputFile::Impl {
    explicit Impl(const fs::path& path) : name(path, Access::write), target(path) {}
    Impl(const Impl&) = delete;
    Impl& operator=(const Impl&) = delete;

    ~Impl() {
        if (descriptor >= 0) ::close(descriptor);
        if (!temporary.empty()) ::unlink(temporary.c_str());
    }

    [[noreturn]] void refuse(std::string_view cause) const {
        throw Error(ErrorCode::io, name.before(fmt::format("cannot write: {}", cause)));
    }

    void check(bool succeeded) const {
        if (!succeeded) refuse(std::generic_category().message(errno));
    }

    void open() {
        stream = target == "-";
        if (stream) return;
        struct stat old {};
        const bool exists = ::stat(target.c_str(), &old) == 0;
        check(exists || errno == ENOENT);  // also catches a loop of links
        if (S_ISDIR(old.st_mode)) refuse("it is a directory");
        if (exists) check(::access(target.c_str(), W_OK) == 0);
        stream = exists && !S_ISREG(old.st_mode);
        if (stream) return;
        if (!target.has_filename()) refuse("the path has no file name");

        std::error_code ignored;
        target = follow_links(fs::absolute(target, ignored));
        open_temporary();
        replaces = exists;
        if (exists) {
            // Both are refused on some file systems, and the owner unless we are root: no reason to fail.
            [[maybe_unused]] const int owner_result = ::fchown(descriptor, old.st_uid, old.st_gid);
            ::fchmod(descriptor, old.st_mode & ACCESSPERMS);
        }
    }

    /// A file without a name vanishes even after a kill, but not every file system has them.
    void open_temporary() {
        const fs::path folder = target.parent_path();
#ifdef O_TMPFILE
        if (::access("/proc/self/fd", X_OK) == 0) {
            descriptor = ::open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, default_mode);
            if (descriptor >= 0) return;
        }
#endif
        const fs::path path = unused_name();
        descriptor = ::open(path.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, default_mode);
        if (descriptor < 0) {
            const std::string cause = std::generic_category().message(errno);
            refuse(fmt::format("folder {}: {}", folder.string(), cause));
        }
        temporary = path;
    }

    [[nodiscard]] fs::path unused_name() const {
        std::random_device random;
        return target.parent_path() / fmt::format(".pointcl-{:08x}{:08x}.tmp", random(), random());
    }

    /// A pipe is opened late, since opening it waits for its reader and closing it ends the reader's input.
    void open_stream() {
        descriptor = target == "-" ? ::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                                   : ::open(target.c_str(), O_WRONLY | O_CLOEXEC);
        check(descriptor >= 0);
    }

    void put(std::uint64_t offset, std::span<const std::byte> bytes) {
        open_for_writing = false;  // stays so after a failure, which forbids a commit
        if (descriptor < 0) open_stream();
        while (!bytes.empty()) {
            const ssize_t count =
                stream ? ::write(descriptor, bytes.data(), bytes.size())
                       : ::pwrite(descriptor, bytes.data(), bytes.size(), static_cast<off_t>(offset));
            if (count < 0 && errno == EINTR) continue;
            check(count > 0);
            bytes = bytes.subspan(static_cast<std::size_t>(count));
            offset += static_cast<std::uint64_t>(count);
        }
#ifdef SYNC_FILE_RANGE_WRITE
        // The disk works while we do, which leaves little for `commit` to wait for.
        if (replaces && offset >= handed_to_disk + write_back_bytes) {
            const std::uint64_t end = offset - offset % write_back_bytes;
            ::sync_file_range(descriptor, static_cast<off_t>(handed_to_disk),
                              static_cast<off_t>(end - handed_to_disk), SYNC_FILE_RANGE_WRITE);
            handed_to_disk = end;
        }
#endif
        open_for_writing = true;
    }

    void flush() {
        put(size - buffer.size(), buffer);
        buffer.clear();
    }

    void require_open() const {
        if (open_for_writing) return;
        throw Error(ErrorCode::invalid_argument, name.before("the file has already committed or failed"));
    }

    void commit() {
        flush();
        open_for_writing = false;
        // After a power cut, the rename may have reached the disk without the data, and the old file may have
        // been the only copy of the input. A new file puts nothing at risk, so it does not wait.
        if (replaces) check(::fsync(descriptor) == 0 || errno == EINVAL || errno == ENOTSUP);
        if (!stream && temporary.empty()) {  // a link cannot replace a file, so it takes two steps
            const fs::path path = unused_name();
            const std::string self = fmt::format("/proc/self/fd/{}", descriptor);
            check(::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) == 0);
            temporary = path;
        }
        check(::close(std::exchange(descriptor, -1)) == 0);  // network file systems report a full disk here
        if (!stream) check(::rename(temporary.c_str(), target.c_str()) == 0);
        temporary.clear();
    }

    FileName name;
    fs::path target;
    fs::path temporary;  // empty while the file has no name
    int descriptor = -1;
    bool stream = false;
    bool replaces = false;
    bool open_for_writing = true;
    std::uint64_t handed_to_disk = 0;
    std::uint64_t size = 0;
    std::vector<std::byte> buffer;
};

OutputFile::OutputFile(const fs::path& path) : impl_(std::make_unique<Impl>(path)) {
    impl_->open();
}
OutputFile::OutputFile(OutputFile&&) noexcept = default;
OutputFile& OutputFile::operator=(OutputFile&&) noexcept = default;
OutputFile::~OutputFile() = default;

void OutputFile::append(std::span<const std::byte> bytes) {
    impl_->require_open();
    if (impl_->buffer.size() + bytes.size() > buffer_bytes) impl_->flush();
    if (bytes.size() > buffer_bytes) {
        impl_->put(impl_->size, bytes);
    } else {
        impl_->buffer.insert(impl_->buffer.end(), bytes.begin(), bytes.end());
    }
    impl_->size += bytes.size();
}

void OutputFile::overwrite(std::uint64_t offset, std::span<const std::byte> bytes) {
    impl_->require_open();
    if (!can_overwrite()) impl_->refuse("this format needs a regular file, not a stream");
    if (offset > size() || bytes.size() > size() - offset) {
        const auto cause = fmt::format("cannot overwrite {} bytes at {} of {}", bytes.size(), offset, size());
        throw Error(ErrorCode::invalid_argument, impl_->name.before(cause));
    }
    impl_->flush();
    impl_->put(offset, bytes);
}

bool OutputFile::can_overwrite() const {
    return !impl_->stream;
}

std::uint64_t OutputFile::size() const {
    return impl_->size;
}

void OutputFile::commit() {
    impl_->require_open();
    impl_->commit();
}

}  // namespace pointcl::io
