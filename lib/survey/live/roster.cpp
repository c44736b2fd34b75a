#include "survey/live/roster.hpp"

#include <pointcl/pose_file.hpp>

#include "core/fail.hpp"
#include "io/extension.hpp"
#include "survey/job/input.hpp"
#include "survey/job/memory_plan.hpp"
#include "survey/live/refine.hpp"

namespace pointcl::survey::live {
namespace {

/// A piece's points, and those around them, on the host and the device.
constexpr std::size_t bytes_per_piece_point = 300;
constexpr std::size_t bytes_per_shown_point = 120;
constexpr std::size_t bytes_per_read_point = sizeof(Vector3);

std::size_t usable_bytes(const Job& job) {
    const Operation operation;
    return MemoryPlan(job, operation, false, false).whole_bytes();
}

std::size_t piece_points(const Job& job) {
    const std::size_t affordable = usable_bytes(job) / 8 / pieces_at_once / bytes_per_piece_point;
    return std::max<std::size_t>(1024, std::min(affordable, job.tile_points ? job.tile_points : 100'000));
}

void add_note(std::string& notes, const std::string& note) {
    if (!note.empty()) notes += (notes.empty() ? "" : "; ") + note;
}

/// The scan's row already names it.
std::string without_name(const std::string& message, const Path& path) {
    const std::string name = path.string() + ": ";
    return message.starts_with(name) ? message.substr(name.size()) : message;
}

void check_zeros(const Path& path, const io::Warn& warn) {
    if (!ends_in_zeros(path)) return;
    // Other formats may store missing returns so.
    if (io::extension_of(path) == ".las")
        fail(ErrorCode::invalid_data, "it ends in zeros, so its copy seems unfinished");
    warn("it ends in zeros, which are taken as points; check that its copy is finished");
}

Pose read_given_pose(const Path& path, const Cloud& cloud, const Vector3& scale, const io::Warn& warn) {
    if (path.empty()) return {};
    Pose pose = io::read_pose(path, {.anchor = middle_of(cloud.points()), .warn = warn});
    for (std::size_t axis = 0; axis < 3; ++axis) pose.translation[axis] *= scale[axis];
    return pose;
}

std::string fingerprint(const Cloud& cloud, const Vector3& scale) {
    return checksum_of(std::as_bytes(std::span(cloud.xyz))) + checksum_of(std::as_bytes(std::span(scale)));
}

}  // namespace

Roster::Roster(const Job& job, const WatchOptions& options, const Context& context, Ledger& ledger)
    : site(options.k, piece_points(job)),
      job_(job),
      options_(options),
      context_(context),
      ledger_(ledger),
      room_(usable_bytes(job) / 4 * 3) {}

bool Roster::merge(Scan& scan, const ScanFiles& files) {
    std::string notes;
    const io::Warn warn = [&](const std::string& note) { add_note(notes, without_name(note, scan.path)); };
    Cloud cloud;
    io::Units units;
    Pose given;
    try {
        check_zeros(scan.path, warn);
        cloud = read(scan, warn);
        units = check_units(scan, cloud, warn);
        given = read_given_pose(files.pose, cloud, units.scale, warn);
    } catch (const Error& error) {
        if (error.code() == ErrorCode::cancelled) throw;
        if (ScanFiles::of(scan.path) != files) return false;
        throw BadInput(Error(error.code(), without_name(error.what(), scan.path)));
    }
    if (ScanFiles::of(scan.path) != files) return false;

    take_out(scan);
    const PointView lengths = cloud.points().scaled(units.scale);
    Ledger::Entry& entry = ledger_.entry(scan.key());
    sort();
    scan.pose = given;
    if (options_.refine) {
        Ledger::Entry wanted{entry.name, fingerprint(cloud, units.scale), given, given};
        if (!entry.refinement || entry.checksum != wanted.checksum || entry.given != given) {
            refine(scan, lengths, wanted);
            if (entry.checksum == wanted.checksum && entry.placed != wanted.placed) unsettle_after(scan);
            ledger_.entry(scan.key()) = wanted;
        }
        const Ledger::Entry& settled = ledger_.entry(scan.key());
        scan.pose = settled.placed;
        scan.told.refinement = settled.refinement;
        add_note(notes, settled.note);
    } else if (entry.refinement) {
        add_note(notes, "its refined pose is kept, but is used only while refining is on");
    }
    scan.valid_points = site.add(scan.id, lengths, scan.pose);
    scan.is_in_site = true;
    scan.points = scan.told.points = cloud.size();
    scan.crs = cloud.crs;
    scan.units = units;
    scan.told.message = notes;
    return true;
}

void Roster::refine(const Scan& scan, const PointView& lengths, Ledger::Entry& entry) {
    if (scan.told.base) return;
    std::vector<bool> is_target(std::ranges::max_element(scans, {}, &Scan::id)->id + 1);
    for (auto earlier = scans.begin(); &*earlier != &scan; ++earlier)
        is_target[earlier->id] = earlier->valid_points > 0;
    if (std::ranges::count(is_target, true) == 0) return;
    try {
        refine_pose(context_, lengths, site, is_target, options_.max_distance, entry);
    } catch (const Error& error) {
        if (error.code() != ErrorCode::invalid_argument && error.code() != ErrorCode::out_of_memory) throw;
        entry.note = fmt::format("not refined, and merged as given: {}", error.what());
    }
}

void Roster::unsettle_after(const Scan& moved) {
    for (auto later = scans.rbegin(); &*later != &moved; ++later) {
        if (later->told.base || !ledger_.knows(later->key())) continue;
        ledger_.entry(later->key()).refinement.reset();
        later->taken.reset();
    }
}

void Roster::take_out(Scan& scan) {
    site.remove(scan.id);
    scan.is_in_site = false;
    scan.points = scan.valid_points = scan.told.points = 0;
    scan.told.refinement.reset();
}

void Roster::sort() {
    for (Scan& scan : scans) scan.order = scan.told.base ? scan.id : ledger_.position(scan.key());
    scans.sort([](const Scan& one, const Scan& other) {
        return std::tuple(!one.told.base, one.order, one.id) <
               std::tuple(!other.told.base, other.order, other.id);
    });
}

io::ReadOptions Roster::read_options(bool with_fields) const {
    io::ReadOptions options = job_.read;
    options.coordinates_only = !with_fields;
    options.progress = job_.progress;
    options.warn = {};
    options.memory_limit = job_.memory_limit / 8;
    return options;
}

Cloud Roster::read(const Scan& scan, const io::Warn& warn) const {
    const std::size_t others = site.size() - scan.valid_points;
    const auto require_room = [&](std::uint64_t points) {
        const double needed =
            static_cast<double>(points) * (Site::bytes_per_point + bytes_per_read_point) +
            static_cast<double>(others * Site::bytes_per_point +
                                std::min(options_.max_points, others + points) * bytes_per_shown_point);
        if (points > INT32_MAX)
            fail(ErrorCode::unsupported, "a scan must have under 2^31 points, not {}", points);
        if (needed <= static_cast<double>(room_)) return;
        fail(ErrorCode::out_of_memory,
             "with its {} points the site needs {:.0f} MiB, but the memory limit leaves {} MiB for it; raise "
             "the "
             "limit, or thin the scan",
             points, std::ceil(needed / 0x1p20), room_ >> 20);
    };
    io::ReadOptions options = read_options(false);
    options.warn = warn;
    io::Reader reader(scan.path, options);
    Cloud cloud = reader.read(1);
    require_room(reader.size().value_or(0));
    cloud.xyz.reserve(3 * reader.size().value_or(0) + 3);
    for (std::size_t before = 0; cloud.size() > before;) {
        before = cloud.size();
        reader.read_into(cloud, 1 << 18);
        require_room(cloud.size());
    }
    return cloud;
}

io::Units Roster::check_units(const Scan& scan, const Cloud& cloud, const io::Warn& warn) const {
    Extent extent;
    if (cloud.crs.geographic) extent.add(cloud.points());
    const io::Units own = io::resolve_units(cloud.crs, extent.box, job_.unit, warn);
    bool is_warned = false;
    for (const Scan& other : scans) {
        if (&other == &scan || other.valid_points == 0 || cloud.size() == 0) continue;
        if (own.scale != other.units.scale) {
            fail(ErrorCode::invalid_data,
                 "it and {} have different units; if they really have the same, name it", other.told.name);
        }
        if (cloud.crs.name == other.crs.name || cloud.crs.name.empty() || other.crs.name.empty()) continue;
        if (std::exchange(is_warned, true)) continue;
        warn(fmt::format("it is in {}, and {} in {}; their coordinates are used as they are", cloud.crs.name,
                         other.told.name, other.crs.name));
    }
    return own;
}

io::Units Roster::units() const {
    io::Units all = io::resolve_units({}, {}, job_.unit);
    for (const Scan& scan : scans) {
        if (scan.valid_points > 0) all = {scan.units.scale, all.metres || scan.units.metres};
    }
    return all;
}

bool Roster::is_current() const {
    return std::ranges::none_of(scans, [](const Scan& scan) { return scan.is_in_site && !scan.taken; });
}

std::optional<Vector3> Roster::typical_point() const {
    const Node* node = site.tree();
    if (!node) return {};
    while (!node->is_leaf()) node = (node->low->count > node->high->count ? node->low : node->high).get();
    return coordinates_of(node->points[0].xyz, units().scale);
}

Box Roster::box() const {
    const Box lengths = site.tree() ? site.tree()->box : Box{};
    return {coordinates_of(lengths.min, units().scale), coordinates_of(lengths.max, units().scale)};
}

Crs Roster::crs() const {
    const auto named = std::ranges::find_if(
        scans, [](const Scan& scan) { return scan.valid_points > 0 && !scan.crs.name.empty(); });
    return named == scans.end() ? Crs{} : named->crs;
}

}  // namespace pointcl::survey::live
