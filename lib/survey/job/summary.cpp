#include "survey/job/summary.hpp"

#include <algorithm>
#include <bit>

namespace pointcl::survey {
namespace {

constexpr std::uint32_t sign_bit = 1U << 31;

/// They sort as the values do.
std::uint32_t bits_of(float value) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    return value < 0 ? ~bits : bits | sign_bit;
}

/// Of the values whose bits differ only in the last few, the one nearest to zero.
float value_of(std::uint32_t bucket, unsigned dropped_bits) {
    const bool is_negative = (bucket << dropped_bits) < sign_bit;
    return std::bit_cast<float>(is_negative ? ~bucket << dropped_bits : (bucket << dropped_bits) - sign_bit);
}

}  // namespace

void Summary::add(const Field& results) {
    if (results.type == DataType::uint8) flagged_ += std::ranges::count(results.bytes, std::byte{1});
    if (results.type != DataType::float32) return;
    for (const float value : results.as<float>()) {
        infinite_ += std::isinf(value);
        if (!std::isfinite(value)) continue;
        ++finite_;
        least_ = std::min(least_, value);
        greatest_ = std::max(greatest_, value);
        const std::uint32_t bucket = bits_of(value) >> dropped_bits;
        std::vector<std::uint64_t>& page = pages_[bucket >> page_bits];
        if (page.empty()) page.resize(1 << page_bits);
        ++page[bucket % (1 << page_bits)];
    }
}

void Summary::fill(Run& run, const Field* all) const {
    Report& report = run.report;
    (run.operation.effect == Effect::keep_flagged ? report.kept : report.outliers) = flagged_;
    report.infinite = infinite_;
    if (finite_ == 0) return;
    report.percentiles = {{0, least_}, {100, greatest_}};
    std::uint32_t bucket = 0;
    std::uint64_t before = 0;
    const auto count = [&] {
        const std::vector<std::uint64_t>& page = pages_[bucket >> page_bits];
        return page.empty() ? 0 : page[bucket % (1 << page_bits)];
    };
    for (const int percent : {5, 25, 50, 75, 95}) {
        const std::uint64_t rank = (finite_ - 1) * percent / 100;
        for (; before + count() <= rank; ++bucket) before += count();
        report.percentiles[percent] = std::clamp(value_of(bucket, dropped_bits), least_, greatest_);
        if (!all) continue;
        std::vector<float> near;
        for (const float value : all->as<float>()) {
            if (bits_of(value) >> dropped_bits == bucket) near.push_back(value);
        }
        const auto nth = near.begin() + static_cast<std::ptrdiff_t>(rank - before);
        std::ranges::nth_element(near, nth);
        report.percentiles[percent] = *nth;
    }
}

}  // namespace pointcl::survey
