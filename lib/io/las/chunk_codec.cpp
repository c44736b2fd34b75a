#include "io/las/chunk_codec.hpp"

#include <sstream>

#include <laszip/laszip_api.h>

#include "core/fail.hpp"
#include "io/las/columns.hpp"
#include "io/las/records.hpp"

namespace pointcl::io::las {
namespace {

constexpr std::size_t table_pointer_size = 8;

class Laszip {
public:
    Laszip() {
        if (laszip_create(&handle_) != 0) throw std::bad_alloc();
        laszip_get_point_pointer(handle_, &point_);
    }
    Laszip(const Laszip&) = delete;
    Laszip& operator=(const Laszip&) = delete;

    ~Laszip() {
        // It will not go while either is open, and closing one that is not open does no harm.
        laszip_close_reader(handle_);
        laszip_close_writer(handle_);
        laszip_destroy(handle_);
    }

    [[nodiscard]] laszip_POINTER handle() const { return handle_; }
    [[nodiscard]] laszip_point& point() const { return *point_; }

    void check(laszip_I32 status) const {
        if (status == 0) return;
        laszip_CHAR* message = nullptr;
        laszip_get_error(handle_, &message);
        fail(ErrorCode::invalid_data, "LASzip: {}", message);
    }

    void prepare_to_write(int format, std::size_t record_size, std::uint32_t chunk_points) const {
        check(laszip_request_native_extension(handle_, true));
        check(laszip_set_point_type_and_size(handle_, static_cast<laszip_U8>(format),
                                             static_cast<laszip_U16>(record_size)));
        check(laszip_set_chunk_size(handle_, chunk_points));
    }

private:
    laszip_POINTER handle_ = nullptr;
    laszip_point* point_ = nullptr;
};

/// Calls copy(member, place in the record, size) for all that a laszip_point holds just as a record does.
template <class Copy>
void for_plain_parts(laszip_point& point, const LazLayout& layout, const FormatParts& parts,
                     const Copy& copy) {
    static_assert(offsetof(laszip_point, point_source_ID) == 18, "the struct starts as a format 0 record");
    if (layout.format < first_extended_format) {
        copy(&point, 0, 20);
    } else {
        copy(&point, 0, 14);
        copy(&point.extended_classification, 16, 1);
        copy(&point.user_data, 17, 1);
        copy(&point.extended_scan_angle, 18, 2);
        copy(&point.point_source_ID, 20, 2);
    }
    if (parts.time) copy(&point.gps_time, parts.time, 8);
    if (parts.colour) copy(point.rgb, parts.colour, 6);
    if (parts.infrared) copy(&point.rgb[3], parts.infrared, 2);
    if (parts.wave_packet) copy(point.wave_packet, parts.wave_packet, sizeof(point.wave_packet));
    if (layout.record_size > parts.extra_bytes) {
        copy(point.extra_bytes, parts.extra_bytes, layout.record_size - parts.extra_bytes);
    }
}

constexpr std::size_t extended_bits_at = 14;

std::uint16_t extended_bits(const laszip_point& point) {
    return static_cast<std::uint16_t>(point.extended_return_number | point.extended_number_of_returns << 4 |
                                      point.extended_classification_flags << 8 |
                                      point.extended_scanner_channel << 12 | point.scan_direction_flag << 14 |
                                      point.edge_of_flight_line << 15);
}

void set_extended_bits(laszip_point& point, unsigned bits) {
    point.extended_point_type = 1;
    point.extended_return_number = bits & 15;
    point.extended_number_of_returns = bits >> 4 & 15;
    point.extended_classification_flags = bits >> 8 & 15;
    point.extended_scanner_channel = bits >> 12 & 3;
    point.scan_direction_flag = bits >> 14 & 1;
    point.edge_of_flight_line = bits >> 15 & 1;
    // LASzip insists that the older flags agree.
    point.synthetic_flag = bits >> 8 & 1;
    point.keypoint_flag = bits >> 9 & 1;
    point.withheld_flag = bits >> 10 & 1;
}

/// What comes before the chunk in its own small file.
Bytes make_preamble(const LazLayout& layout, const Chunk& chunk) {
    Bytes vlr = layout.description.payload;
    const bool has_table = laszip_vlr::compressor.get(vlr) != laszip_vlr::one_stream;
    if (has_table) laszip_vlr::chunk_points.set(vlr, static_cast<std::uint32_t>(chunk.points));

    Bytes bytes = header::blank();
    append(bytes, Record::make(laszip_record, "", vlr).head);
    append(bytes, vlr);
    header::vlr_count.set(bytes, 1);
    header::points_start.set(bytes, static_cast<std::uint32_t>(bytes.size()));
    header::format.set(bytes, static_cast<std::uint8_t>(layout.format | header::compressed));
    header::record_size.set(bytes, static_cast<std::uint16_t>(layout.record_size));
    header::count.set(bytes, chunk.points);
    if (has_table) {
        // A pointer to itself says that there is no table, and none is needed to read from the start.
        const std::uint64_t here = bytes.size();
        append(bytes, std::as_bytes(std::span(&here, 1)));
    }
    return bytes;
}

/// Serves a preamble and then one chunk of a file.
class ChunkBuffer final : public std::streambuf {
public:
    ChunkBuffer(Bytes preamble, const RegularFile& file, const Chunk& chunk)
        : preamble_(std::move(preamble)), file_(file), chunk_(chunk) {}

    [[nodiscard]] bool at_end() const { return position() == size(); }

    void throw_read_error() const {
        if (read_error_) std::rethrow_exception(read_error_);
    }

protected:
    int_type underflow() override {
        if (end_ >= size()) return traits_type::eof();
        std::span<std::byte> bytes = preamble_;
        if (end_ < preamble_.size()) {
            bytes = bytes.subspan(end_);
        } else {
            buffer_.resize(std::min<std::uint64_t>(size() - end_, std::size_t{1} << 16));
            try {
                file_.read_into(chunk_.start + end_ - preamble_.size(), buffer_);
            } catch (const Error&) {
                // The stream would swallow it, and LASzip notices no failure but the end of the file.
                read_error_ = std::current_exception();
                setg(nullptr, nullptr, nullptr);
                return traits_type::eof();
            }
            bytes = buffer_;
        }
        end_ += bytes.size();
        char* begin = reinterpret_cast<char*>(bytes.data());
        setg(begin, begin, begin + bytes.size());
        return traits_type::to_int_type(*begin);
    }

    pos_type seekoff(off_type offset, std::ios::seekdir from, std::ios::openmode mode) override {
        const std::uint64_t base = from == std::ios::beg ? 0 : from == std::ios::cur ? position() : size();
        return seekpos(static_cast<off_type>(base) + offset, mode);
    }

    pos_type seekpos(pos_type target, std::ios::openmode /*mode*/) override {
        if (const auto wanted = static_cast<std::uint64_t>(target); wanted != position()) {
            end_ = wanted;
            setg(nullptr, nullptr, nullptr);
        }
        return target;
    }

private:
    [[nodiscard]] std::uint64_t size() const { return preamble_.size() + chunk_.bytes; }
    [[nodiscard]] std::uint64_t position() const {
        return end_ - static_cast<std::uint64_t>(egptr() - gptr());
    }

    Bytes preamble_;
    const RegularFile& file_;
    std::exception_ptr read_error_;
    Chunk chunk_;
    Bytes buffer_;
    std::uint64_t end_ = 0;  // of the bytes that are being served
};

[[noreturn]] void refuse_chunk(const Chunk& chunk) {
    fail(ErrorCode::invalid_data,
         "the compressed points from byte {} are damaged, cut short or not the {} stated", chunk.start,
         chunk.points);
}

std::size_t layer_count(const LazLayout& layout) {
    const FormatParts& parts = parts_of(layout.format);
    return 9 + (parts.colour != 0) + (parts.infrared != 0) + (parts.wave_packet != 0) + layout.record_size -
           parts.extra_bytes;
}

/// No encoder starts a stream with 32 ones, and they make LASzip read outside its tables.
void check_stream(const RegularFile& file, const Chunk& chunk, std::uint64_t at) {
    const Bytes start = file.read(chunk.start + at, 4, "the compressed points");
    if (load<std::uint32_t>(start.data()) == UINT32_MAX) refuse_chunk(chunk);
}

/// A layered chunk states its count and the size of each layer, and LASzip allocates whatever it says.
void check_layers(const LazLayout& layout, const RegularFile& file, const Chunk& chunk) {
    const std::size_t layers = layer_count(layout);
    const Bytes sizes =
        file.read(chunk.start + layout.record_size, 4 * (1 + layers), "the compressed points");
    std::uint64_t total = layout.record_size + sizes.size();
    for (std::size_t layer = 1; layer <= layers; ++layer) {
        const auto size = load<std::uint32_t>(&sizes[4 * layer]);
        if (total + size > chunk.bytes) refuse_chunk(chunk);
        if (size >= 4) check_stream(file, chunk, total);
        total += size;
    }
    if (load<std::uint32_t>(sizes.data()) != chunk.points) refuse_chunk(chunk);
}

}  // namespace

void require_laszip() {}

void check_laz_record_size(std::size_t size) {
    constexpr std::size_t limit = 8192;
    if (size > limit)
        fail(ErrorCode::unsupported, "a point takes {} bytes; the limit for LAZ is {}", size, limit);
}

LazLayout make_laz_layout(int format, std::size_t record_size, std::uint32_t chunk_points) {
    const Laszip laszip;
    laszip.prepare_to_write(format, record_size, chunk_points);
    laszip_U8* vlr = nullptr;  // LASzip owns it
    laszip_U32 size = 0;
    laszip.check(laszip_create_laszip_vlr(laszip.handle(), &vlr, &size));
    const std::size_t head_size = Record::make(laszip_record, "", {}).head.size();
    const ByteSpan payload = std::as_bytes(std::span(vlr, size)).subspan(head_size);
    return {format, record_size, Record::make(laszip_record, "LASzip", payload)};
}

std::size_t least_chunk_bytes(const LazLayout& layout) {
    return layout.record_size + (layout.format >= first_extended_format ? 4 * (1 + layer_count(layout)) : 0);
}

std::size_t coder_bytes(const LazLayout& layout, std::size_t chunk_bytes) {
    const std::size_t models = (std::size_t{384} << 10) + 4096 * layout.record_size;
    return models + (layout.format >= first_extended_format ? chunk_bytes : 0);  // layers are held whole
}

Bytes encode_chunk(const LazLayout& layout, ByteSpan records) {
    std::ostringstream stream;
    const Laszip laszip;
    laszip.prepare_to_write(layout.format, layout.record_size,
                            laszip_vlr::chunk_points.get(layout.description.payload));
    laszip.check(laszip_open_writer_stream(laszip.handle(), stream, true, /*do_not_write_header=*/true));
    const FormatParts parts = parts_of(layout.format);
    laszip_point& point = laszip.point();
    for (std::size_t start = 0; start < records.size(); start += layout.record_size) {
        const std::byte* record = &records[start];
        for_plain_parts(point, layout, parts, [&](void* member, std::size_t at, std::size_t size) {
            std::memcpy(member, record + at, size);
        });
        if (layout.format >= first_extended_format) {
            set_extended_bits(point, load<std::uint16_t>(record + extended_bits_at));
        }
        laszip.check(laszip_write_point(laszip.handle()));
    }
    laszip.check(laszip_close_writer(laszip.handle()));
    if (!stream) throw std::bad_alloc();

    // The stream holds a pointer to the table, the chunk, and the table.
    const auto* bytes = reinterpret_cast<const std::byte*>(stream.view().data());
    return {bytes + table_pointer_size, bytes + load<std::uint64_t>(bytes)};
}

struct ChunkDecoder::Impl {
    const LazLayout& layout;
    Chunk chunk;
    std::uint64_t points_left;
    ChunkBuffer buffer;
    std::istream stream{&buffer};
    Laszip laszip;
};

ChunkDecoder::ChunkDecoder(const LazLayout& layout, const RegularFile& file, const Chunk& chunk,
                           bool coordinates_only)
    : impl_(new Impl{layout, chunk, chunk.points, {make_preamble(layout, chunk), file, chunk}}) {
    const Laszip& laszip = impl_->laszip;
    if (layout.format >= first_extended_format) {
        check_layers(layout, file, chunk);
    } else {
        check_stream(file, chunk, layout.record_size);
    }
    if (coordinates_only) {
        laszip.check(laszip_decompress_selective(laszip.handle(), laszip_DECOMPRESS_SELECTIVE_Z));
    }
    laszip_BOOL compressed = 0;
    laszip.check(laszip_open_reader_stream(laszip.handle(), impl_->stream, &compressed));
}

ChunkDecoder::~ChunkDecoder() = default;

std::uint64_t ChunkDecoder::points_left() const {
    return impl_->points_left;
}

void ChunkDecoder::decode(std::span<std::byte> records) {
    const LazLayout& layout = impl_->layout;
    const FormatParts parts = parts_of(layout.format);
    laszip_point& point = impl_->laszip.point();
    for (std::size_t start = 0; start < records.size(); start += layout.record_size) {
        if (laszip_read_point(impl_->laszip.handle()) != 0) {
            impl_->buffer.throw_read_error();
            refuse_chunk(impl_->chunk);
        }
        std::byte* record = &records[start];
        for_plain_parts(point, layout, parts, [&](const void* member, std::size_t at, std::size_t size) {
            std::memcpy(record + at, member, size);
        });
        if (layout.format >= first_extended_format) store(record + extended_bits_at, extended_bits(point));
    }
    impl_->points_left -= records.size() / layout.record_size;
    // LAZ has no checksum, but a damaged chunk seldom ends on its last byte.
    const bool must_end = laszip_vlr::compressor.get(layout.description.payload) == laszip_vlr::chunked;
    if (impl_->points_left == 0 && must_end && !impl_->buffer.at_end()) refuse_chunk(impl_->chunk);
}

}  // namespace pointcl::io::las
