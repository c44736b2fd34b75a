#include "survey/page/column.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "survey/page/encoding.hpp"

namespace pointcl::survey {
namespace {

/// So that the difference of two counts, and its sign, fit a JavaScript number.
constexpr double most_steps = 0x1p50;

bool is_whole(double count, double slack) {
    return std::abs(count - std::rint(count)) <= slack;
}

int decimals_of(const Steps& steps) {
    const auto needed = [](double value, int most) {
        int decimals = 0;
        while (decimals < most && !is_whole(value * std::pow(10, decimals), 1e-3)) ++decimals;
        return decimals;
    };
    const int first_digit = std::max(0, static_cast<int>(std::ceil(-std::log10(steps.step) - 1e-9)));
    const int of_step = first_digit + needed(steps.step * std::pow(10, first_digit), 3);
    const int of_offset = needed(std::fmod(steps.offset, 1.0) * std::pow(10, of_step), 2);
    return std::min(20, of_step + of_offset);
}

std::string planes_json(const std::vector<std::uint64_t>& words, std::size_t planes) {
    std::string json;
    std::vector<unsigned char> bytes(words.size());
    for (std::size_t plane = 0; plane < planes; ++plane) {
        std::ranges::transform(words, bytes.begin(), [plane](std::uint64_t word) {
            return static_cast<unsigned char>(word >> 8 * plane);
        });
        json.append(plane == 0 ? "\"" : ",\"").append(packed(bytes)).append("\"");
    }
    return json;
}

}  // namespace

std::optional<Steps> steps_of(const std::vector<double>& values, double finest) {
    if (values.empty()) return Steps{};
    const double first = std::ranges::min(values, {}, [](double value) { return std::abs(value); });
    for (int decimals = 0; decimals <= 12; ++decimals) {
        for (const double part : {1.0, 0.5, 0.25}) {
            const double step = part / std::pow(10, decimals);
            if (step < finest * 0.999) return {};
            const auto is_on_step = [&, per_step = 1 / step](double value) {
                const double rounding = 0x1p-50 * (std::abs(value) + std::abs(first));
                return is_whole((value - first) * per_step, rounding * per_step + 1e-9);
            };
            if (std::ranges::all_of(values, is_on_step)) return Steps{step, first};
        }
    }
    return {};
}

std::string column_json(const std::vector<double>& values, const std::optional<Steps>& steps) {
    std::vector<std::uint64_t> words(values.size());
    const auto count_of = [&](double value) { return (value - steps->offset) / steps->step; };
    if (steps &&
        std::ranges::all_of(values, [&](double value) { return std::abs(count_of(value)) < most_steps; })) {
        std::int64_t last = 0;
        std::uint64_t used = 0;
        for (std::size_t i = 0; i < values.size(); ++i) {
            const auto count = static_cast<std::int64_t>(std::rint(count_of(values[i])));
            const std::int64_t change = count - std::exchange(last, count);
            used |= words[i] = change < 0 ? -2 * change - 1 : 2 * change;
        }
        return fmt::format(R"({{"coding":"steps","step":{},"offset":{},"decimals":{},"planes":[{}]}})",
                           steps->step, steps->offset, decimals_of(*steps),
                           planes_json(words, (std::bit_width(used) + 7) / 8));
    }
    const bool is_narrow = std::ranges::all_of(
        values, [](double value) { return std::isnan(value) || static_cast<float>(value) == value; });
    // A wild value rules steps out. The others' noise below a step still need not be stored.
    const double grain = steps ? std::exp2(std::floor(std::log2(steps->step)) - 7) : 0;
    std::ranges::transform(values, words.begin(), [&](double value) -> std::uint64_t {
        if (is_narrow) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
        const bool rounds = steps && std::abs(value) < grain * most_steps;
        return std::bit_cast<std::uint64_t>(rounds ? std::rint(value / grain) * grain : value);
    });
    return fmt::format(R"({{"coding":"float{}","step":1,"offset":0,"decimals":{},"planes":[{}]}})",
                       is_narrow ? 32 : 64, steps ? std::to_string(decimals_of(*steps)) : "null",
                       planes_json(words, is_narrow ? 4 : 8));
}

}  // namespace pointcl::survey
