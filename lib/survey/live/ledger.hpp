#pragma once

#include <memory>
#include <set>

#include <pointcl/pose.hpp>
#include <pointcl/watch.hpp>

#include "survey/live/folder.hpp"

namespace pointcl::survey::live {

/// What a folder's files do not tell, kept in its .pointcl: the scans' order, refined poses, and which files
/// are outputs. One Ledger at a time can hold a folder. docs/live.md has the format.
class Ledger {
public:
    /// Poses move lengths.
    struct Entry {
        std::string name;
        std::string checksum;  ///< Of the coordinates and their units; empty if it was never to be refined.
        Pose given;
        Pose placed;
        std::optional<Refinement> refinement;
        std::string note;
    };

    explicit Ledger(const Path& folder);

    /// Its place in the order of arrival, or past the last.
    [[nodiscard]] std::size_t position(const std::string& name) const;
    [[nodiscard]] bool knows(const std::string& name) const { return position(name) < entries_.size(); }
    /// Adds it at the end if it is new.
    Entry& entry(const std::string& name);
    void keep_only(const std::vector<std::string>& names);

    [[nodiscard]] bool is_output(const Path& path) const;
    void add_output(const Path& path);

    /// Writes it, if it has changed.
    void save();

    [[nodiscard]] const Path& home() const { return home_; }

private:
    void load();

    Path home_;
    std::unique_ptr<Descriptor> lock_;
    std::vector<Entry> entries_;
    std::set<std::string> outputs_;
    std::string saved_;
};

std::string checksum_of(std::span<const std::byte> bytes);

}  // namespace pointcl::survey::live
