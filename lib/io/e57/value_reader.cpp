#include "io/e57/value_reader.hpp"

#include <numeric>

#include "core/fail.hpp"
#include "core/visit_type.hpp"
#include "io/table/words.hpp"

namespace pointcl::io::e57 {
namespace {

/// A data packet goes on with the number of streams, the size of each one's part, and those parts.
struct PacketHeader {
    enum class Kind : std::uint8_t { index, data, empty };

    Kind kind;
    std::uint8_t flags;
    std::uint16_t size_less_one;
};

template <class T>
void convert(const Stream& stream, std::span<const std::uint64_t> values, std::byte* target) {
    const auto store_each = [&](auto meaning) {
        for (const std::uint64_t value : values) {
            store(target, static_cast<T>(meaning(value)));
            target += sizeof(T);
        }
    };
    const auto whole = [minimum = static_cast<std::uint64_t>(stream.minimum)](std::uint64_t value) {
        return static_cast<std::int64_t>(value + minimum);
    };
    if (stream.kind == Stream::Kind::integer) return store_each(whole);
    if constexpr (std::is_floating_point_v<T>) {
        if (stream.kind == Stream::Kind::scaled_integer) {
            store_each([whole, scale = stream.scale, offset = stream.offset](std::uint64_t value) {
                return static_cast<double>(whole(value)) * scale + offset;
            });
        } else if (stream.bits == 32) {
            store_each(
                [](std::uint64_t value) { return std::bit_cast<float>(static_cast<std::uint32_t>(value)); });
        } else {
            store_each([](std::uint64_t value) { return std::bit_cast<double>(value); });
        }
    }
}

}  // namespace

void ValueReader::take_packet() {
    const std::uint64_t start = next_packet_;
    if (scan_->packets.end - start < sizeof(PacketHeader)) {
        fail(ErrorCode::invalid_data, "scan {}: the values of {} end before its {} points", scan_->number,
             excerpt(scan_->streams[stream_].name), scan_->count);
    }
    const auto require = [&](bool sound) {
        if (!sound)
            fail(ErrorCode::invalid_data, "scan {}: a packet of its points is damaged", scan_->number);
    };
    const auto header = pages_.read<PacketHeader>(start);
    next_packet_ += header.size_less_one + 1;
    require(header.kind <= PacketHeader::Kind::empty && next_packet_ >= start + sizeof(header) &&
            next_packet_ <= scan_->packets.end);
    if (header.kind != PacketHeader::Kind::data) return;

    const auto streams = pages_.read<std::uint16_t>(start + sizeof(header));
    if (streams == 0) return;
    require(streams == scan_->streams.size());
    std::vector<std::uint16_t> sizes(stream_ + 1);
    const std::uint64_t sizes_at = start + sizeof(header) + sizeof(streams);
    pages_.read(sizes_at, std::as_writable_bytes(std::span(sizes)));
    const std::uint64_t end =
        std::accumulate(sizes.begin(), sizes.end(), sizes_at + sizeof(sizes[0]) * streams);
    require(end <= next_packet_);

    // A value may start in one packet and end in the next.
    const std::size_t kept = end_bit_ / 8 - next_bit_ / 8;
    if (kept > 0) std::memmove(bytes_.data(), &bytes_[next_bit_ / 8], kept);
    bytes_.resize(kept + sizes.back() + 2 * sizeof(std::uint64_t));
    next_bit_ %= 8;
    end_bit_ = 8 * (kept + sizes.back());
    pages_.read(end - sizes.back(), std::span(bytes_).subspan(kept, sizes.back()));
}

void ValueReader::unpack(std::span<std::uint64_t> values) {
    const std::size_t bits = scan_->streams[stream_].bits;
    if (bits == 0) return std::fill(values.begin(), values.end(), 0);
    const std::uint64_t mask = UINT64_MAX >> (64 - bits);
    while (!values.empty()) {
        while (end_bit_ - next_bit_ < bits) take_packet();
        const std::size_t count = std::min(values.size(), (end_bit_ - next_bit_) / bits);
        const std::byte* bytes = bytes_.data();
        std::size_t bit = next_bit_;
        for (std::uint64_t& value : values.first(count)) {
            const std::size_t shift = bit % 8;
            std::uint64_t word = load<std::uint64_t>(bytes + bit / 8) >> shift;
            if (shift + bits > 64) word |= load<std::uint64_t>(bytes + bit / 8 + 8) << (64 - shift);
            value = word & mask;
            bit += bits;
        }
        next_bit_ = bit;
        values = values.subspan(count);
    }
}

void ValueReader::read(std::size_t count, DataType type, void* target) {
    std::array<std::uint64_t, 1024> tile;
    for (std::size_t done = 0; done < count; done += tile.size()) {
        const std::span values = std::span(tile).first(std::min(tile.size(), count - done));
        unpack(values);
        visit_type(type, [&](auto zero) {
            convert<decltype(zero)>(scan_->streams[stream_], values,
                                    static_cast<std::byte*>(target) + done * sizeof(zero));
        });
    }
}

}  // namespace pointcl::io::e57
