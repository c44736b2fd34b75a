#include "survey/live/folder.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <poll.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "core/fail.hpp"
#include "io/format.hpp"
#include "io/lower_case.hpp"

namespace pointcl::survey::live {
namespace {

using namespace std::chrono_literals;

/// Where nothing says whether a writer has finished, a file must stay unchanged this long.
constexpr auto settling = 2s;
constexpr auto patience_with_zeros = 10s;

Descriptor open_to_read(const Path& path) {
    return Descriptor(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
}

/// Another machine's writers are invisible here.
bool is_shared(const Descriptor& file) {
    struct statfs system {};
    constexpr std::array<std::uint32_t, 6> shared{NFS_SUPER_MAGIC, CIFS_SUPER_MAGIC, SMB2_SUPER_MAGIC,
                                                  V9FS_MAGIC,      CEPH_SUPER_MAGIC, FUSE_SUPER_MAGIC};
    return ::fstatfs(file.get(), &system) != 0 ||
           std::ranges::count(shared, static_cast<std::uint32_t>(system.f_type)) > 0;
}

/// Linux refuses a read lease while the file is open for writing. Only its owner may ask.
std::optional<bool> has_writer(const Path& path) {
    const Descriptor file = open_to_read(path);
    // A writer that comes during the lease sends a signal, which must be one that is ignored.
    if (is_shared(file) || ::fcntl(file.get(), F_SETSIG, SIGURG) != 0) return {};
    if (::fcntl(file.get(), F_SETLEASE, F_RDLCK) == 0) return false;
    return errno == EAGAIN ? std::optional(true) : std::nullopt;
}

bool is_scan_name(const Path& path, const std::string& format) {
    const std::string name = io::lower_case(path.filename().string());
    const auto ends = [&](std::string_view end) { return name.ends_with(end); };
    if (name.starts_with('.') || name.starts_with('~') ||
        std::ranges::any_of(std::array{".pose", ".pose.txt", ".geojson", ".tmp", ".part", ".crdownload", "~"},
                            ends))
        return false;
    try {
        io::find_format(path, format, io::Access::read);
    } catch (const Error&) {
        return false;
    }
    return true;
}

}  // namespace

FileStamp FileStamp::of(const Path& path) {
    struct stat status {};
    if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
    const auto nanoseconds = [](const timespec& time) {
        return static_cast<std::int64_t>(static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000 +
                                         time.tv_nsec);
    };
    return {status.st_ino, status.st_size, nanoseconds(status.st_mtim), nanoseconds(status.st_ctim)};
}

std::chrono::nanoseconds FileStamp::age() const {
    return std::chrono::system_clock::now().time_since_epoch() - std::chrono::nanoseconds(changed);
}

ScanFiles ScanFiles::of(const Path& path) {
    for (const Path& pose : {path, Path(path).replace_extension()}) {
        // Editors on Windows add ".txt" unasked.
        for (const char* extension : {".pose", ".POSE", ".pose.txt", ".POSE.TXT"}) {
            const Path candidate = Path(pose).concat(extension);
            if (const FileStamp stamp = FileStamp::of(candidate); stamp.exists())
                return {path, FileStamp::of(path), candidate, stamp};
        }
    }
    return {path, FileStamp::of(path)};
}

Folder::Folder(Path path, std::string format)
    : path_(std::move(path)), format_(std::move(format)), events_(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {
    // Events only save time: the folder is listed again and again anyway.
    ::inotify_add_watch(events_.get(), path_.c_str(),
                        IN_CREATE | IN_MODIFY | IN_CLOSE_WRITE | IN_MOVE | IN_DELETE);
}

std::vector<Path> Folder::scans() const {
    std::vector<Path> found;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(path_, error); !error && entry != end(entry);
         entry.increment(error)) {
        if (is_scan_name(entry->path(), format_)) found.push_back(entry->path());
    }
    if (error) fail(ErrorCode::io, "{}: cannot list this folder: {}", path_.string(), error.message());
    std::ranges::sort(found);
    return found;
}

std::string Folder::reason_to_wait(const Path& path, const FileStamp& stamp, bool is_scan) {
    Seen& seen = seen_[path];
    if (seen.stamp != stamp) {
        // Another machine's clock may be wrong.
        seen = {stamp, Clock::now()};
        if (!is_shared(open_to_read(path)))
            seen.since -= std::clamp<Clock::duration>(stamp.age(), 0s, patience_with_zeros);
    }
    if (seen.is_complete) return {};
    if (is_being_written(path))
        return is_scan ? "it is still being written" : "its pose is still being written";
    if (stamp.size == 0 && unchanged_for(path) < settling)
        return is_scan ? "it is empty" : "its pose is empty";
    if (unchanged_for(path) < patience_with_zeros && ends_in_zeros(path))
        return "it ends in zeros, as if more were to come";
    seen.is_complete = true;
    return {};
}

bool Folder::is_being_written(const Path& path) const {
    if (const std::optional<bool> known = has_writer(path)) return *known;
    const auto event = is_open_.find(path);
    return event != is_open_.end() ? event->second : unchanged_for(path) < settling;
}

Clock::duration Folder::unchanged_for(const Path& path) const {
    return Clock::now() - seen_.at(path).since;
}

void Folder::wait(std::chrono::milliseconds longest) {
    const auto end = Clock::now() + longest;
    while (!read_events()) {
        const auto left = std::chrono::ceil<std::chrono::milliseconds>(end - Clock::now()).count();
        pollfd request{events_.get(), POLLIN, 0};
        if (left <= 0 || ::poll(&request, 1, static_cast<int>(left)) <= 0) return;
    }
}

bool Folder::read_events() {
    bool is_news = false;
    std::array<char, 16384> buffer;
    for (ssize_t size; (size = ::read(events_.get(), buffer.data(), buffer.size())) > 0;) {
        for (const char* at = buffer.data(); at < buffer.data() + size;) {
            inotify_event event;
            std::memcpy(&event, at, sizeof(event));
            const Path path = path_ / (event.len > 0 ? at + sizeof(event) : "");
            at += sizeof(event) + event.len;
            is_news |= (event.mask & IN_MODIFY) == 0;
            if (event.mask & IN_Q_OVERFLOW) is_open_.clear();
            if (event.mask & (IN_MODIFY | IN_CLOSE_WRITE)) {
                is_open_[path] = (event.mask & IN_MODIFY) != 0;
            } else {
                is_open_.erase(path);
            }
        }
    }
    return is_news;
}

bool ends_in_zeros(const Path& path) {
    constexpr off_t tail_bytes = 8192;
    const Descriptor file = open_to_read(path);
    std::array<char, tail_bytes> tail;
    const off_t size = ::lseek(file.get(), 0, SEEK_END);
    return size >= tail_bytes &&
           ::pread(file.get(), tail.data(), tail_bytes, size - tail_bytes) == tail_bytes &&
           std::ranges::count(tail, 0) == tail_bytes;
}

}  // namespace pointcl::survey::live
