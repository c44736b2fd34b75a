#include "survey/live/region_store.hpp"

#include <fstream>

#include "core/fail.hpp"
#include "survey/job/paths.hpp"
#include "survey/live/ledger.hpp"

namespace pointcl::survey::live {
namespace {

std::string revision_of(const Path& path, const FileStamp& stamp) {
    std::vector<char> bytes(std::min<std::size_t>(stamp.size, max_region_bytes));
    if (stamp.exists()) std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes));
    return checksum_of(std::as_bytes(std::span(bytes)));
}

}  // namespace

RegionStore::RegionStore(const Path& folder, Path home, Board& board)
    : path_(folder / "regions.geojson"), home_(std::move(home)), board_(board) {
    current_ = interpreted({});
    refresh();
}

void RegionStore::locate(const Crs& crs, const std::optional<Vector3>& near) {
    const std::scoped_lock lock(mutex_);
    crs_ = crs;
    near_ = near;
    interpret();
}

RegionStore::Current RegionStore::current() {
    const std::scoped_lock lock(mutex_);
    refresh();
    return current_;
}

std::optional<std::string> RegionStore::replace(const std::string& text, const std::string& revision) {
    const std::scoped_lock lock(mutex_);
    refresh();
    if (revision != revision_) return {};
    std::ignore = interpreted(parse_regions(text));
    if (!current_.error.empty() && stamp_->exists()) {
        std::error_code error;
        copy_file(path_, home_ / "regions.broken.geojson", std::filesystem::copy_options::overwrite_existing,
                  error);
        if (error) fail(ErrorCode::io, "cannot keep a copy of the broken regions: {}", error.message());
    }
    write_text(path_, text);
    stamp_.reset();
    refresh();
    return revision_;
}

void RegionStore::post_verdict(std::uint64_t generation, const std::string& verdict,
                               const std::string& error) {
    const std::scoped_lock lock(mutex_);
    if (generation != current_.generation) return;
    board_.change([&](Board::State& state) {
        state.verdict = verdict;
        state.regions_error = current_.error.empty() ? error : current_.error;
    });
}

void RegionStore::refresh() {
    const FileStamp stamp = FileStamp::of(path_);
    if (std::exchange(stamp_, stamp) == stamp) return;
    revision_ = revision_of(path_, stamp);
    interpret();
}

RegionStore::Current RegionStore::interpreted(RegionFile file) const {
    Current result;
    if (near_) {
        result.regions = regions_for(std::move(file), crs_, *near_);
        result.json = regions_json(result.regions, crs_);
    } else {
        result.regions = std::move(file.regions);
        result.json = regions_json(result.regions, {.wkt = file.crs});
    }
    return result;
}

void RegionStore::interpret() {
    const std::uint64_t generation = current_.generation + 1;
    try {
        current_ = interpreted(stamp_->exists() ? read_regions(path_) : RegionFile{});
    } catch (const Error& error) {
        current_.error = error.what();
    }
    current_.generation = generation;
    board_.change([&](Board::State& state) {
        state.regions = current_.json;
        state.regions_revision = revision_;
        state.regions_error = current_.error;
        state.verdict = "null";
    });
}

}  // namespace pointcl::survey::live
