#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "survey/live/descriptor.hpp"

namespace pointcl::survey::live {

using Path = std::filesystem::path;
using Clock = std::chrono::steady_clock;

/// Changes whenever a file does. It is all 0 for what is missing, or is no regular file.
struct FileStamp {
    std::uint64_t inode = 0;
    std::int64_t size = 0;
    std::int64_t modified = 0;
    std::int64_t changed = 0;

    static FileStamp of(const Path& path);
    [[nodiscard]] bool exists() const { return *this != FileStamp{}; }
    [[nodiscard]] std::chrono::nanoseconds age() const;
    bool operator==(const FileStamp&) const = default;
};

/// A scan and its pose file, as they were seen.
struct ScanFiles {
    Path path;
    FileStamp stamp;
    Path pose;  ///< Empty if it has none.
    FileStamp pose_stamp;

    static ScanFiles of(const Path& path);
    /// Since the later of the two changed.
    [[nodiscard]] std::chrono::nanoseconds age() const { return std::min(stamp.age(), pose_stamp.age()); }
    bool operator==(const ScanFiles&) const = default;
};

/// Finds the scans in a folder, and tells which of them are still being copied.
class Folder {
public:
    /// `format` is as in io::ReadOptions.
    Folder(Path path, std::string format);

    /// By name. Throws if the folder cannot be read.
    [[nodiscard]] std::vector<Path> scans() const;

    /// Why a file is not to be read yet; empty if it is. `is_scan` is false for a pose file.
    std::string reason_to_wait(const Path& path, const FileStamp& stamp, bool is_scan);

    /// Returns early if a file comes, goes or is closed.
    void wait(std::chrono::milliseconds longest);

private:
    struct Seen {
        FileStamp stamp;
        Clock::time_point since;
        bool is_complete = false;
    };

    bool read_events();
    [[nodiscard]] Clock::duration unchanged_for(const Path& path) const;
    [[nodiscard]] bool is_being_written(const Path& path) const;

    Path path_;
    std::string format_;
    Descriptor events_;
    std::map<Path, bool> is_open_;  ///< For writing, as far as the events tell.
    std::map<Path, Seen> seen_;
};

/// Whether the file ends in more zeros than any format pads with, as one does whose space was set aside.
bool ends_in_zeros(const Path& path);

}  // namespace pointcl::survey::live
