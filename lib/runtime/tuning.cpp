#include "runtime/tuning.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <sstream>

#include "core/fail.hpp"
#include "runtime/access.hpp"
#include "runtime/opencl.hpp"

namespace pointcl {
namespace {

constexpr Tuning cpu_layout{
    .lanes = 8, .group = 256, .search_group = 1, .run_length = 4096, .radix_bits = 11, .radix_run = 16384};
constexpr Tuning gpu_layout{
    .lanes = 1, .group = 256, .search_group = 64, .run_length = 256, .radix_bits = 6, .radix_run = 256};

struct Setting {
    std::string_view name;
    std::size_t Tuning::*member;
    bool (*allows)(std::size_t);
};

constexpr bool is_group_size(std::size_t value) {
    return std::has_single_bit(value) && value <= 1024;
}

constexpr std::array<Setting, 4> settings{{
    {"lanes", &Tuning::lanes, [](std::size_t value) { return value == 1 || value == 8; }},
    {"group", &Tuning::group, is_group_size},
    {"search_group", &Tuning::search_group, is_group_size},
    {"profile", &Tuning::profile, [](std::size_t value) { return value <= 1; }},
}};

bool override_setting(Tuning& tuning, std::string_view pair) {
    if (pair == "layout=cpu" || pair == "layout=gpu") {
        tuning = pair.ends_with("cpu") ? cpu_layout : gpu_layout;
        return true;
    }
    const std::size_t equals = pair.find('=');
    const auto* setting = std::ranges::find(settings, pair.substr(0, equals), &Setting::name);
    if (equals == std::string_view::npos || setting == settings.end()) return false;
    std::size_t& value = tuning.*setting->member;
    const auto [end, error] = std::from_chars(pair.data() + equals + 1, pair.data() + pair.size(), value);
    return error == std::errc{} && end == pair.data() + pair.size() && setting->allows(value);
}

}  // namespace

Tuning choose_tuning(const Device& device, std::string_view overrides) {
    const Quirks& quirks = detail::Access::impl(device)->quirks;
    const bool use_vectors = device.kind() == DeviceKind::cpu && !quirks.prefers_one_lane;
    Tuning tuning = use_vectors ? cpu_layout : gpu_layout;
    std::istringstream pairs{std::string(overrides)};
    for (std::string pair; std::getline(pairs >> std::ws, pair, ',');) {
        if (override_setting(tuning, pair)) continue;
        fail(ErrorCode::invalid_argument,
             "tuning: '{}' is none of layout=cpu|gpu, lanes=1|8, profile=0|1, group=N or search_group=N "
             "(a power of two up to 1024)",
             pair);
    }
    tuning.group = std::max(tuning.group, quirks.least_group);
    tuning.search_group = std::max(tuning.search_group, quirks.least_group);
    return tuning;
}

}  // namespace pointcl
