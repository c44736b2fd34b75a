#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "io/format.hpp"
#include "io/las/grid.hpp"
#include "io/las/header.hpp"
#include "io/regular_file.hpp"

namespace pointcl::io::las {

struct RecordKind {
    std::string_view user;
    std::uint16_t id;
};

constexpr RecordKind laszip_record{"laszip encoded", 22204};
constexpr RecordKind extra_bytes_record{"LASF_Spec", 4};
constexpr RecordKind wkt_record{"LASF_Projection", 2112};
constexpr std::size_t max_vlr_payload = 0xFFFF;

/// A variable-length record (VLR) or an extended one (EVLR).
struct Record {
    Bytes head;
    Bytes payload;
    /// A large EVLR has no `payload`: that stays in this file, at `payload_start`.
    std::shared_ptr<const RegularFile> file;
    std::uint64_t payload_start = 0;
    bool waveforms = false;  ///< The header points at this record.

    /// An EVLR if the payload is too long for a VLR.
    static Record make(const RecordKind& kind, std::string_view description, ByteSpan payload);

    [[nodiscard]] std::string user() const;
    [[nodiscard]] bool is(const RecordKind& kind) const;
    [[nodiscard]] bool extended() const;
    [[nodiscard]] std::uint64_t payload_size() const;
    void write(OutputFile& output) const;
};

/// All of a LAS file but its points, byte for byte.
struct Metadata : FormatDetails {
    Bytes header;
    std::vector<Record> records;
    Bytes padding;  ///< Between the VLRs and the points.
    Crs crs;        ///< As it was read, so that a writer can tell whether the caller changed it.
    bool needs_new_grid = false;  ///< It stands for files that share no scale and offset.

    [[nodiscard]] std::shared_ptr<const FormatDetails> widened_for(const FormatDetails* other) const override;

    [[nodiscard]] int minor_version() const { return header::minor_version.get(header); }
    [[nodiscard]] int format() const { return header::format.get(header) & ~header::compression_bits; }
    [[nodiscard]] bool compressed() const { return header::format.get(header) & header::compression_bits; }
    [[nodiscard]] std::size_t record_size() const { return header::record_size.get(header); }
    [[nodiscard]] std::uint64_t points_start() const { return header::points_start.get(header); }
    [[nodiscard]] Grid grid() const { return {header::scale.get(header), header::offset.get(header)}; }
    /// Where the first EVLR starts, or else the file ends.
    [[nodiscard]] std::uint64_t points_end(const RegularFile& file) const;
    [[nodiscard]] std::uint64_t count() const;
    [[nodiscard]] const Record* find(const RecordKind& kind) const;
};

/// Widens the header. The point format and the records stay as they are.
void upgrade_to_1_4(Metadata& las);

/// Reads and checks the header, the VLRs and the EVLRs.
Metadata read_metadata(const std::shared_ptr<const RegularFile>& file, const Warn& warn);

}  // namespace pointcl::io::las
