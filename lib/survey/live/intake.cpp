#include "survey/live/intake.hpp"

#include "core/fail.hpp"
#include "survey/job/input.hpp"
#include "survey/job/outputs.hpp"

namespace pointcl::survey::live {
namespace {

using namespace std::chrono_literals;

/// A file that cannot be read may be between two appends, so it is not called corrupt at once.
constexpr auto grace = 2s;

bool lies_in(const Path& folder, const Path& path) {
    std::error_code ignored;
    return equivalent(absolute(path).parent_path(), folder, ignored);
}

void set_status(Scan& scan, ScanStatus status, std::string message = {}) {
    scan.told.status = status;
    scan.told.message = std::move(message);
}

}  // namespace

Intake::Intake(const Job& job, const WatchOptions& options, Roster& roster, Ledger& ledger, Board& board)
    : job_(job),
      options_(options),
      roster_(roster),
      ledger_(ledger),
      board_(board),
      folder_(options.folder, job.read.format) {
    std::set<Path> bases;
    for (const Path& path : job.inputs) {
        if (!FileStamp::of(path).exists()) fail(ErrorCode::io, "{}: there is no such file", path.string());
        if (!bases.insert(place_of(path)).second)
            fail(ErrorCode::invalid_argument, "{} is named as a base twice", path.string());
        std::ignore = io::Reader(path, roster.read_options(false));
        if (lies_in(options.folder, path)) base_names_.insert(path.filename().string());
        enrol(path, true);
    }
    for (const Path& path : job.outputs) {
        const bool is_inside = lies_in(options.folder, path);
        if (bases.contains(place_of(path)) ||
            (is_inside && !ledger.is_output(path) && FileStamp::of(path).exists() &&
             std::ranges::count(folder_.scans(), path.filename(), &Path::filename) > 0)) {
            fail(ErrorCode::invalid_argument, "{} is one of the scans, so it cannot be an output",
                 path.string());
        }
        if (is_inside) ledger.add_output(path);
    }
    ledger.save();
    for (const Path& path : folder_.scans()) {
        const auto is_it = [&](const Path& output) { return place_of(output) == place_of(path); };
        if (!job.warn || !ledger.is_output(path) || std::ranges::any_of(job.outputs, is_it) ||
            bases.contains(place_of(path)))
            continue;
        job.warn(path.string() +
                 ": left out, since that name was an output earlier; rename it if it is a scan");
    }
}

void Intake::enrol(const Path& path, bool is_base) {
    roster_.scans.push_back({{.name = path.filename().string(), .base = is_base}, path, next_id_++});
}

void Intake::follow_folder() {
    std::vector<Path> paths;
    try {
        paths = folder_.scans();
        is_unlisted_ = false;
    } catch (const Error& error) {
        // A share that has dropped out has not lost its scans.
        if (options_.once) throw;
        if (!std::exchange(is_unlisted_, true) && job_.warn) job_.warn(error.what());
        return;
    }
    std::set<Path> known;
    for (const Scan& scan : roster_.scans) known.insert(scan.path);
    for (const Path& path : paths) {
        if (!known.contains(path) && !ledger_.is_output(path) &&
            !base_names_.contains(path.filename().string()) && FileStamp::of(path).exists())
            enrol(path, false);
    }
    if (roster_.scans.size() > known.size()) roster_.sort();
}

bool Intake::look() {
    ready_.clear();
    gone_.clear();
    follow_folder();
    if (is_unlisted_) return false;
    bool has_work = false;
    for (Scan& scan : roster_.scans) has_work |= look_at(scan);
    tell();
    return has_work;
}

bool Intake::look_at(Scan& scan) {
    const ScanFiles files = ScanFiles::of(scan.path);
    if (files == scan.taken) {
        if (!scan.fault.empty() && Clock::now() >= scan.refused + grace)
            set_status(scan, ScanStatus::error, std::exchange(scan.fault, {}));
        return false;
    }
    scan.fault.clear();
    std::string reason;
    if (files.stamp.exists()) {
        reason = folder_.reason_to_wait(files.path, files.stamp, true);
        if (reason.empty() && !files.pose.empty())
            reason = folder_.reason_to_wait(files.pose, files.pose_stamp, false);
    } else if (!scan.told.base) {
        gone_.insert(scan.id);
        return true;
    }
    if (reason.empty()) ready_[scan.id] = files;
    set_status(scan, reason.empty() ? ScanStatus::working : ScanStatus::copying, reason);
    scan.taken.reset();
    return reason.empty();
}

bool Intake::take() {
    bool has_changed = false;
    std::erase_if(roster_.scans, [&](Scan& scan) {
        if (!gone_.contains(scan.id)) return false;
        has_changed |= scan.is_in_site;
        roster_.take_out(scan);
        told_.erase(scan.id);
        set_status(scan, ScanStatus::removed);
        if (options_.on_scan) options_.on_scan(scan.told);
        return true;
    });
    for (Scan& scan : roster_.scans) {
        // What has gone may have taken its room, or had another unit.
        if (has_changed && scan.told.status == ScanStatus::error) scan.taken.reset();
    }
    std::vector<std::string> keys;
    std::vector<Scan*> queue;
    for (Scan& scan : roster_.scans) {
        keys.push_back(scan.key());
        if (ready_.contains(scan.id)) queue.push_back(&scan);
    }
    ledger_.keep_only(keys);
    // Scans that come together share one update, but a page is not left waiting for long.
    const auto end = options_.once ? Clock::time_point::max() : Clock::now() + 3s;
    for (Scan* scan : queue) {
        if (Clock::now() < end) has_changed |= take(*scan, ready_.at(scan->id));
    }
    return has_changed;
}

bool Intake::take(Scan& scan, const ScanFiles& files) {
    const auto start = Clock::now();
    const bool was_in_site = scan.is_in_site;
    try {
        if (!roster_.merge(scan, files)) return false;
        started_[scan.id] = start;
    } catch (const BadInput& error) {
        roster_.take_out(scan);
        if (error.code() == ErrorCode::invalid_data && files.age() < grace) {
            set_status(scan, ScanStatus::copying, "it cannot be read yet");
            scan.fault = error.what();
            scan.refused = start;
        } else {
            set_status(scan, ScanStatus::error, error.what());
        }
    }
    scan.taken = files;
    return was_in_site || scan.is_in_site;
}

void Intake::announce(const std::shared_ptr<const std::string>& scene, std::uint64_t recomputed) {
    for (Scan& scan : roster_.scans) {
        const auto start = started_.extract(scan.id);
        if (!start) continue;
        scan.told.status = ScanStatus::merged;
        scan.told.recomputed = recomputed;
        scan.told.seconds = std::chrono::duration<double>(Clock::now() - start.mapped()).count();
    }
    tell(scene);
}

bool Intake::is_waiting() const {
    return std::ranges::any_of(roster_.scans, [](const Scan& scan) {
        return !scan.taken || scan.told.status == ScanStatus::copying;
    });
}

void Intake::tell(const std::shared_ptr<const std::string>& scene) {
    board_.change([&](Board::State& state) {
        state.scans.clear();
        for (const Scan& scan : roster_.scans) state.scans.push_back(scan.told);
        if (scene) state.scene = scene;
    });
    for (const Scan& scan : roster_.scans) {
        const auto [last, is_new] = told_.emplace(scan.id, scan.told);
        if (!is_new && last->second.status == scan.told.status && last->second.message == scan.told.message)
            continue;
        last->second = scan.told;
        if (options_.on_scan) options_.on_scan(scan.told);
    }
}

}  // namespace pointcl::survey::live
