#include "survey/live/board.hpp"

#include <fmt/format.h>

#include "survey/page/encoding.hpp"

namespace pointcl::survey::live {
namespace {

/// So that a page that outlives a restart never meets its revision again.
std::uint64_t first_revision() {
    return std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
}

std::string scan_json(const WatchedScan& scan) {
    constexpr std::array statuses{"copying", "working", "merged", "error", "removed"};
    const auto& fit = scan.refinement;
    return fmt::format(R"({{"name":{},"status":"{}","base":{},"points":{},"message":{},"seconds":{},)"
                       R"("recomputed":{},"refinement":{}}})",
                       json_string(scan.name), statuses.at(static_cast<std::size_t>(scan.status)), scan.base,
                       scan.points, json_string(scan.message), scan.seconds, scan.recomputed,
                       fit ? fmt::format(R"({{"residual":{},"shift":{},"rotation_degrees":{},"overlap":{}}})",
                                         fit->residual, fit->shift, fit->rotation_degrees, fit->overlap)
                           : "null");
}

}  // namespace

Board::Board()
    : revision_(first_revision()),
      scene_revision_(revision_),
      json_(std::make_shared<std::string>(describe())) {}

std::string Board::describe() const {
    std::vector<std::string> scans;
    scans.reserve(state_.scans.size());
    for (const WatchedScan& scan : state_.scans) scans.push_back(scan_json(scan));
    return fmt::format(
        R"({{"format":"pointcl-live","version":1,"revision":{},"scene_revision":{},"scans":[{}],)"
        R"("regions":{},"regions_revision":{},"regions_error":{},"verdict":{}}})",
        revision_, scene_revision_, fmt::join(scans, ","), state_.regions,
        json_string(state_.regions_revision), json_string(state_.regions_error), state_.verdict);
}

void Board::change(const std::function<void(State&)>& edit) {
    const std::scoped_lock lock(mutex_);
    const auto scene = state_.scene;
    edit(state_);
    scene_revision_ += state_.scene != scene;
    if (describe() == *json_) return;
    ++revision_;
    json_ = std::make_shared<std::string>(describe());
    changed_.notify_all();
}

void Board::wait(std::uint64_t revision, std::chrono::seconds longest) const {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, longest, [&] { return closed_ || revision_ != revision; });
}

void Board::close() {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    changed_.notify_all();
}

std::shared_ptr<const std::string> Board::state_json() const {
    const std::scoped_lock lock(mutex_);
    return json_;
}

std::shared_ptr<const std::string> Board::scene_json() const {
    const std::scoped_lock lock(mutex_);
    return state_.scene;
}

}  // namespace pointcl::survey::live
