// Each entry is its difference from the one before, under the adaptive arithmetic coding that the LAZ 1.4
// specification lays down. Every constant here is part of the format.
#include "io/las/chunk_table.hpp"

#include <array>
#include <numeric>

#include "core/fail.hpp"

namespace pointcl::io::las {
namespace {

using std::uint32_t;

constexpr Slot<uint32_t> version_slot{0};
constexpr Slot<uint32_t> count_slot{4};
constexpr std::size_t head_size = 8;
constexpr uint32_t least_range = 1U << 24;

/// Symbol s owns the share [starts[s], starts[s + 1]) of 2^precision, which follows how often it was seen.
class Model {
public:
    explicit Model(uint32_t symbols) : Model(symbols, 15, (symbols + 6) / 2, (symbols + 6) * 8) {}
    static Model for_a_bit() { return {2, bit_precision, 4, 64}; }

    [[nodiscard]] uint32_t last() const { return static_cast<uint32_t>(counts_.size() - 1); }

    /// The part of `range` that belongs to the symbol, as start and size.
    [[nodiscard]] std::pair<uint32_t, uint32_t> part(uint32_t symbol, uint32_t range) const {
        const uint32_t unit = range >> precision_;
        const uint32_t start = starts_[symbol] * unit;
        return {start, (symbol == last() ? range : starts_[symbol + 1] * unit) - start};
    }

    void learn(uint32_t symbol) {
        ++counts_[symbol];
        if (--until_refresh_ > 0) return;
        refresh();
        period_ = std::min(period_ * 5 / 4, longest_period_);
        until_refresh_ = period_;
    }

private:
    static constexpr unsigned bit_precision = 13;

    Model(uint32_t symbols, unsigned precision, uint32_t period, uint32_t longest_period)
        : counts_(symbols, 1),
          starts_(symbols),
          precision_(precision),
          period_(period),
          longest_period_(longest_period),
          until_refresh_(period) {
        refresh();
    }

    [[nodiscard]] uint32_t total() const { return std::reduce(counts_.begin(), counts_.end()); }

    void refresh() {
        if (const uint32_t before = total(); before > 1U << precision_) {
            for (uint32_t& count : counts_) count = (count + 1) / 2;
            // A bit model halves its total, not its count of ones.
            if (precision_ == bit_precision) counts_[1] = std::max(1U, (before + 1) / 2 - counts_[0]);
        }
        const uint32_t weight = (1U << 31) / total();
        uint32_t below = 0;
        for (std::size_t symbol = 0; symbol < counts_.size(); ++symbol) {
            starts_[symbol] = (weight * below) >> (31 - precision_);
            below += counts_[symbol];
        }
    }

    std::vector<uint32_t> counts_;
    std::vector<uint32_t> starts_;
    unsigned precision_;
    uint32_t period_;
    uint32_t longest_period_;
    uint32_t until_refresh_;
};

/// A difference is coded as its width in bits, then its top 8 bits by a model, then the rest plainly.
struct DifferenceModels {
    static constexpr uint32_t modelled_bits = 8;
    static constexpr uint32_t most_plain_bits = 19;  // more go as 16 bits and the rest

    DifferenceModels() {
        for (uint32_t bits = 1; bits < 32; ++bits) top.emplace_back(1U << std::min(bits, modelled_bits));
    }

    static uint32_t plain_bits(uint32_t width) { return width - std::min(width, modelled_bits); }

    Model points_width{33};
    Model bytes_width{33};
    std::vector<Model> top{Model::for_a_bit()};  // by width
};

class Encoder {
public:
    void put_difference(uint32_t difference) {
        const bool positive = static_cast<std::int32_t>(difference) > 0;
        const uint32_t width = std::bit_width(positive ? difference - 1 : -difference);
        put(models_.bytes_width, width);
        if (width == 32) return;
        const uint32_t code = width == 0 ? difference
                              : positive ? difference - 1
                                         : difference + (1U << width) - 1;
        const uint32_t plain = DifferenceModels::plain_bits(width);
        put(models_.top[width], code >> plain);
        if (plain > 0) put_plain(code & ((1U << plain) - 1), plain);
    }

    /// Ends with exactly as many bytes as a decoder will read.
    Bytes finish() {
        const bool roomy = range_ > 2 * least_range;
        narrow(roomy ? least_range : least_range / 2, roomy ? least_range / 2 : least_range / 512);
        bytes_.resize(bytes_.size() + (roomy ? 3 : 2));
        return std::move(bytes_);
    }

private:
    void put(Model& model, uint32_t symbol) {
        const auto [start, size] = model.part(symbol, range_);
        narrow(start, size);
        model.learn(symbol);
    }

    void put_plain(uint32_t value, uint32_t bits) {
        if (bits <= DifferenceModels::most_plain_bits)
            return narrow(value * (range_ >> bits), range_ >> bits);
        put_plain(value & 0xFFFF, 16);
        put_plain(value >> 16, bits - 16);
    }

    void narrow(uint32_t start, uint32_t size) {
        low_ += start;
        bool carry = low_ < start;
        for (auto byte = bytes_.rbegin(); carry; ++byte) {
            *byte = static_cast<std::byte>(std::to_integer<unsigned>(*byte) + 1);
            carry = *byte == std::byte{};
        }
        for (range_ = size; range_ < least_range; range_ <<= 8, low_ <<= 8) {
            bytes_.push_back(static_cast<std::byte>(low_ >> 24));
        }
    }

    DifferenceModels models_;
    Bytes bytes_;
    uint32_t low_ = 0;
    uint32_t range_ = UINT32_MAX;
};

[[noreturn]] void refuse_table() {
    fail(ErrorCode::invalid_data, "the LAZ chunk table is damaged or cut short");
}

class Decoder {
public:
    explicit Decoder(ByteSpan bytes) : rest_(bytes) {
        for (int i = 0; i < 4; ++i) pull_byte();
    }

    uint32_t points_difference() { return difference(models_.points_width); }
    uint32_t bytes_difference() { return difference(models_.bytes_width); }

private:
    uint32_t difference(Model& width_model) {
        const uint32_t width = get(width_model);
        if (width == 32) return 1U << 31;
        const uint32_t plain = DifferenceModels::plain_bits(width);
        uint32_t code = get(models_.top[width]) << plain;
        if (plain > 0) code |= get_plain(plain);
        if (width == 0) return code;
        return code >> (width - 1) ? code + 1 : code - ((1U << width) - 1);
    }

    uint32_t get(Model& model) {
        uint32_t symbol = model.last();
        while (model.part(symbol, range_).first > value_) --symbol;
        const auto [start, size] = model.part(symbol, range_);
        narrow(start, size);
        model.learn(symbol);
        return symbol;
    }

    uint32_t get_plain(uint32_t bits) {
        if (bits > DifferenceModels::most_plain_bits) {
            const uint32_t low = get_plain(16);
            return low | get_plain(bits - 16) << 16;
        }
        const uint32_t unit = range_ >> bits;
        const uint32_t value = value_ / unit;
        narrow(value * unit, unit);
        return value;
    }

    void narrow(uint32_t start, uint32_t size) {
        value_ -= start;
        for (range_ = size; range_ < least_range; range_ <<= 8) pull_byte();
    }

    void pull_byte() {
        if (rest_.empty()) refuse_table();
        value_ = value_ << 8 | std::to_integer<uint32_t>(rest_.front());
        rest_ = rest_.subspan(1);
    }

    DifferenceModels models_;
    ByteSpan rest_;
    uint32_t value_ = 0;
    uint32_t range_ = UINT32_MAX;
};

}  // namespace

Bytes encode_chunk_table(const std::vector<Chunk>& chunks) {
    Bytes table(head_size);
    count_slot.set(table, static_cast<uint32_t>(chunks.size()));
    if (chunks.empty()) return table;
    Encoder encoder;
    std::uint64_t previous = 0;
    for (const Chunk& chunk : chunks) {
        encoder.put_difference(static_cast<uint32_t>(chunk.bytes - previous));
        previous = chunk.bytes;
    }
    append(table, encoder.finish());
    return table;
}

std::vector<Chunk> decode_chunk_table(ByteSpan table, bool has_points, std::uint64_t max_chunks) {
    if (table.size() < head_size || version_slot.get(table) != 0 || count_slot.get(table) > max_chunks) {
        refuse_table();
    }
    std::vector<Chunk> chunks;
    if (count_slot.get(table) == 0) return chunks;
    Decoder decoder(table.subspan(head_size));
    uint32_t points = 0;
    uint32_t bytes = 0;
    while (chunks.size() < count_slot.get(table)) {
        if (has_points) points += decoder.points_difference();
        bytes += decoder.bytes_difference();
        chunks.push_back({.bytes = bytes, .points = points});
    }
    return chunks;
}

}  // namespace pointcl::io::las
