#include "survey/live/ledger.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <xxhash.h>

#include <fstream>

#include <nlohmann/json.hpp>

#include "core/fail.hpp"
#include "survey/job/paths.hpp"
#include "survey/page/encoding.hpp"

namespace pointcl {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Pose, rotation, translation)
}
namespace pointcl::survey {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Refinement, residual, shift, rotation_degrees, overlap)
}

namespace pointcl::survey::live {
namespace {

using Json = nlohmann::json;

constexpr int version = 1;
constexpr const char* format = "pointcl-watch";
constexpr const char* file_name = "state.json";

/// A name as it comes back from JSON, which has no room for bytes that are not UTF-8.
std::string storable(const std::string& name) {
    if (std::ranges::all_of(name, [](unsigned char letter) { return letter < 128; })) return name;
    return Json::parse(json_string(name));
}

int open_lock(const Path& home) {
    std::error_code error;
    if (!is_directory(home.parent_path(), error))
        fail(ErrorCode::io, "{}: there is no such folder to watch", home.parent_path().string());
    create_directory(home, error);
    const int lock = error ? -1 : ::open((home / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (lock >= 0) return lock;
    fail(ErrorCode::io, "{}: cannot keep the survey's state here: {}", home.string(),
         error ? error.message() : std::generic_category().message(errno));
}

std::unique_ptr<Descriptor> take_lock(const Path& home) {
    auto lock = std::make_unique<Descriptor>(open_lock(home));
    if (::flock(lock->get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        fail(ErrorCode::io, "{}: another pointcl is watching this folder; stop it first",
             home.parent_path().string());
    return lock;
}

}  // namespace

Ledger::Ledger(const Path& folder) : home_(folder / ".pointcl"), lock_(take_lock(home_)) {
    try {
        load();
    } catch (const Json::exception& error) {
        fail(ErrorCode::invalid_data,
             "{} is damaged; without it the scans are taken by name and refined again ({})",
             (home_ / file_name).string(), error.what());
    }
}

void Ledger::load() {
    const Path path = home_ / file_name;
    // A power cut can leave a new file empty.
    if (FileStamp::of(path).size == 0) return;
    const Json json = Json::parse(std::ifstream(path));
    if (json.at("format") != format || json.at("version") != version) {
        fail(ErrorCode::unsupported, "{} is not version {} of a survey's state; a newer pointcl may read it",
             path.string(), version);
    }
    json.at("outputs").get_to(outputs_);
    for (const Json& scan : json.at("scans")) {
        Entry& added = entry(scan.at("name"));
        if (!scan.contains("checksum")) continue;
        scan.at("checksum").get_to(added.checksum);
        scan.at("given").get_to(added.given);
        scan.at("placed").get_to(added.placed);
        scan.at("note").get_to(added.note);
        if (scan.contains("refinement")) added.refinement = scan["refinement"].get<Refinement>();
    }
}

void Ledger::save() {
    Json scans = Json::array();
    for (const Entry& entry : entries_) {
        Json& scan = scans.emplace_back(Json{{"name", entry.name}});
        if (entry.checksum.empty()) continue;
        scan.update({{"checksum", entry.checksum},
                     {"given", entry.given},
                     {"placed", entry.placed},
                     {"note", entry.note}});
        if (entry.refinement) scan["refinement"] = *entry.refinement;
    }
    std::string text =
        Json{{"format", format}, {"version", version}, {"scans", scans}, {"outputs", outputs_}}.dump(1) +
        "\n";
    if (!FileStamp::of(home_ / "lock").exists()) {  // someone tidied the folder
        lock_ = take_lock(home_);
        saved_.clear();
    }
    if (text == saved_) return;
    write_text(home_ / file_name, text);
    saved_ = std::move(text);
}

std::size_t Ledger::position(const std::string& name) const {
    return std::ranges::find(entries_, storable(name), &Entry::name) - entries_.begin();
}

Ledger::Entry& Ledger::entry(const std::string& name) {
    const std::size_t at = position(name);
    return at < entries_.size() ? entries_[at] : entries_.emplace_back(Entry{storable(name)});
}

void Ledger::keep_only(const std::vector<std::string>& names) {
    std::set<std::string> kept;
    for (const std::string& name : names) kept.insert(storable(name));
    std::erase_if(entries_, [&](const Entry& entry) { return !kept.contains(entry.name); });
}

bool Ledger::is_output(const Path& path) const {
    return outputs_.contains(storable(path.filename().string()));
}

void Ledger::add_output(const Path& path) {
    outputs_.insert(storable(path.filename().string()));
}

std::string checksum_of(std::span<const std::byte> bytes) {
    return fmt::format("{:016x}", XXH3_64bits(bytes.data(), bytes.size()));
}

}  // namespace pointcl::survey::live
