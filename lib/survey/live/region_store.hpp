#pragma once

#include "survey/live/board.hpp"
#include "survey/live/folder.hpp"
#include "survey/regions/regions.hpp"

namespace pointcl::survey::live {

/// The folder's regions.geojson, which pages and people both edit. It keeps the board's regions up to date.
/// Any thread may call it.
class RegionStore {
public:
    struct Current {
        std::uint64_t generation = 0;
        std::vector<Region> regions;  ///< The last that were good, in the site's coordinates.
        std::string json;
        std::string error;
    };

    /// `home` takes a copy of a broken file before a page replaces it.
    RegionStore(const Path& folder, Path home, Board& board);

    /// Tells where the site lies, or that it is empty.
    void locate(const Crs& crs, const std::optional<Vector3>& near);

    /// Reads the file again if it has changed.
    Current current();

    /// Returns the new revision, or nothing if `revision` is not the file's. Throws if the text is no good.
    std::optional<std::string> replace(const std::string& text, const std::string& revision);

    /// Does nothing if the regions have changed since that generation.
    void post_verdict(std::uint64_t generation, const std::string& verdict, const std::string& error);

private:
    void refresh();
    void interpret();
    [[nodiscard]] Current interpreted(RegionFile file) const;

    std::mutex mutex_;
    Path path_;
    Path home_;
    Board& board_;
    std::optional<FileStamp> stamp_;
    std::string revision_;
    Crs crs_;
    std::optional<Vector3> near_;
    Current current_;
};

}  // namespace pointcl::survey::live
