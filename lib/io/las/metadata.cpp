#include "io/las/metadata.hpp"

#include <cmath>

#include "core/fail.hpp"
#include "io/las/columns.hpp"

namespace pointcl::io::las {
namespace {

constexpr std::size_t vlr_head_size = 54;
constexpr std::size_t evlr_head_size = 60;
constexpr TextSlot user_slot{2, 16};
constexpr Slot<std::uint16_t> id_slot{18};
constexpr Slot<std::uint16_t> vlr_size_slot{20};
constexpr Slot<std::uint64_t> evlr_size_slot{20};
constexpr std::size_t description_size = 32;

constexpr std::size_t max_bytes_before_points = std::size_t{64} << 20;
constexpr std::size_t max_evlrs = 100'000;
constexpr std::size_t evlr_bytes_in_memory = std::size_t{4} << 20;
/// A larger EVLR stays in its file, and is copied in pieces of this size.
constexpr std::size_t evlr_piece_bytes = std::size_t{256} << 10;

Bytes read_header(const RegularFile& file) {
    if (header::signature.get(file.read(0, header::signature.size, "the header")) != "LASF") {
        fail(ErrorCode::invalid_data, "not a LAS or LAZ file: it does not start with LASF");
    }
    const Bytes start = file.read(0, header::size_of_version(0), "the header");
    const int major = header::major_version.get(start);
    const int minor = header::minor_version.get(start);
    if (major != 1 || minor > 4) {
        fail(ErrorCode::unsupported, "LAS {}.{} is not one of the versions 1.0 to 1.4", major, minor);
    }
    const std::size_t size = header::size.get(start);
    // Some programs label a 1.2 header as 1.3.
    if (size < header::size_of_version(minor == 3 ? 2 : minor)) {
        fail(ErrorCode::invalid_data, "a header of {} bytes is too short for LAS 1.{}", size, minor);
    }
    Bytes bytes = file.read(0, size, "the header");
    if (size < header::size_of_version(minor)) header::minor_version.set(bytes, 2);
    return bytes;
}

void check_header(const Metadata& las) {
    if (las.format() > last_format) {
        fail(ErrorCode::unsupported, "point format {} is not one of 0 to {}", las.format(), last_format);
    }
    if (las.record_size() < standard_size(las.format())) {
        fail(ErrorCode::invalid_data, "records of {} bytes are too short for point format {}, which needs {}",
             las.record_size(), las.format(), standard_size(las.format()));
    }
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double scale = header::scale.get(las.header)[axis];
        const double offset = header::offset.get(las.header)[axis];
        if (!std::isnormal(scale) || !std::isfinite(std::abs(scale) * 0x1p31 + std::abs(offset))) {
            fail(ErrorCode::invalid_data, "the header gives {} a scale of {} and an offset of {}",
                 "xyz"[axis], scale, offset);
        }
    }
    if (las.points_start() < las.header.size()) {
        fail(ErrorCode::invalid_data, "the points start at byte {}, inside the header", las.points_start());
    }
}

void read_vlrs(const RegularFile& file, Metadata& las, const Warn& warn) {
    file.require(0, las.points_start(), "the VLRs");
    if (las.points_start() > max_bytes_before_points) {
        fail(ErrorCode::unsupported, "the header and VLRs take {} bytes; the limit is {}", las.points_start(),
             max_bytes_before_points);
    }
    const Bytes area = file.read(las.header.size(), las.points_start() - las.header.size(), "the VLRs");
    ByteSpan rest = area;
    const std::size_t count = header::vlr_count.get(las.header);
    while (las.records.size() < count) {
        if (rest.size() < vlr_head_size || rest.size() - vlr_head_size < vlr_size_slot.get(rest)) {
            warn(fmt::format("the header counts {} VLRs, but only {} fit before the points", count,
                             las.records.size()));
            break;
        }
        const ByteSpan payload = rest.subspan(vlr_head_size, vlr_size_slot.get(rest));
        las.records.push_back({{rest.begin(), payload.begin()}, {payload.begin(), payload.end()}});
        rest = rest.subspan(vlr_head_size + payload.size());
    }
    las.padding.assign(rest.begin(), rest.end());
}

std::uint64_t evlr_count(const Metadata& las) {
    return las.minor_version() >= 4 ? header::evlr_count.get(las.header) : 0;
}

/// Zero when the file holds no waveforms.
std::uint64_t waveforms_start(const Metadata& las) {
    const bool inside = header::encoding.get(las.header) & header::waveforms_inside;
    return las.minor_version() >= 3 && inside ? header::waveforms_start.get(las.header) : 0;
}

void read_evlrs(const std::shared_ptr<const RegularFile>& file, Metadata& las) {
    std::uint64_t room_in_memory = evlr_bytes_in_memory;
    const auto read_one = [&](std::uint64_t start) {
        if (start < las.points_start()) {
            fail(ErrorCode::invalid_data, "an EVLR starts at byte {}, before the points", start);
        }
        Record record{.head = file->read(start, evlr_head_size, "the EVLRs"),
                      .payload_start = start + evlr_head_size,
                      .waveforms = start == waveforms_start(las)};
        const std::uint64_t size = record.payload_size();
        file->require(record.payload_start, size, "the EVLRs");
        if (size <= std::min<std::uint64_t>(room_in_memory, evlr_piece_bytes)) {
            record.payload = file->read(record.payload_start, size, "the EVLRs");
            room_in_memory -= size;
        } else {
            record.file = file;
        }
        las.records.push_back(std::move(record));
        return start + evlr_head_size + size;
    };

    const std::uint64_t count = evlr_count(las);
    if (count > max_evlrs) {
        fail(ErrorCode::unsupported, "the header counts {} EVLRs; the limit is {}", count, max_evlrs);
    }
    std::uint64_t next = count > 0 ? header::evlrs_start.get(las.header) : 0;
    for (std::uint64_t i = 0; i < count; ++i) next = read_one(next);
    if (waveforms_start(las) != 0 && std::ranges::none_of(las.records, &Record::waveforms)) {
        read_one(waveforms_start(las));
    }
}

}  // namespace

Record Record::make(const RecordKind& kind, std::string_view description, ByteSpan payload) {
    Record record{Bytes(payload.size() > max_vlr_payload ? evlr_head_size : vlr_head_size),
                  {payload.begin(), payload.end()}};
    user_slot.set(record.head, kind.user);
    id_slot.set(record.head, kind.id);
    evlr_size_slot.set(record.head, payload.size());  // in a VLR, the description covers the upper bytes
    TextSlot{record.head.size() - description_size, description_size}.set(record.head, description);
    return record;
}

std::string Record::user() const {
    return user_slot.get(head);
}

bool Record::is(const RecordKind& kind) const {
    return id_slot.get(head) == kind.id && user() == kind.user;
}

bool Record::extended() const {
    return head.size() == evlr_head_size;
}

std::uint64_t Record::payload_size() const {
    return extended() ? evlr_size_slot.get(head) : vlr_size_slot.get(head);
}

void Record::write(OutputFile& output) const {
    output.append(head);
    output.append(payload);
    for (std::uint64_t done = payload.size(); done < payload_size(); done += evlr_piece_bytes) {
        const auto size = std::min<std::uint64_t>(evlr_piece_bytes, payload_size() - done);
        output.append(file->read(payload_start + done, size, "the EVLRs"));
    }
}

std::uint64_t Metadata::points_end(const RegularFile& file) const {
    std::uint64_t end = file.size();
    for (const Record& record : records) {
        if (record.extended()) end = std::min(end, record.payload_start - evlr_head_size);
    }
    return end;
}

std::uint64_t Metadata::count() const {
    const std::uint64_t wide = minor_version() >= 4 ? header::count.get(header) : 0;
    return wide != 0 ? wide : header::legacy_count.get(header);
}

const Record* Metadata::find(const RecordKind& kind) const {
    const auto found = std::ranges::find_if(records, [&](const Record& record) { return record.is(kind); });
    return found == records.end() ? nullptr : &*found;
}

std::shared_ptr<const FormatDetails> Metadata::widened_for(const FormatDetails* other) const {
    const auto* las = dynamic_cast<const Metadata*>(other);
    if (las && grid().includes(las->grid())) return nullptr;
    auto wider = std::make_shared<Metadata>(*this);
    if (las && las->grid().includes(grid())) {
        header::scale.set(wider->header, las->grid().scale);
    } else {
        wider->needs_new_grid = true;
    }
    return wider;
}

void upgrade_to_1_4(Metadata& las) {
    const auto old_size = static_cast<std::ptrdiff_t>(header::size_of_version(las.minor_version()));
    // Anything after the standard header is the producer's own, and moves behind the new fields.
    Bytes bytes(las.header.begin(), las.header.begin() + old_size);
    bytes.resize(header::size_of_version(4));
    append(bytes, ByteSpan(las.header).subspan(static_cast<std::size_t>(old_size)));
    bytes.resize(std::min<std::size_t>(bytes.size(), UINT16_MAX));
    header::minor_version.set(bytes, 4);
    header::size.set(bytes, static_cast<std::uint16_t>(bytes.size()));
    las.header = std::move(bytes);
}

Metadata read_metadata(const std::shared_ptr<const RegularFile>& file, const Warn& warn) {
    Metadata las;
    las.header = read_header(*file);
    check_header(las);
    read_vlrs(*file, las, warn);
    read_evlrs(file, las);
    return las;
}

}  // namespace pointcl::io::las
