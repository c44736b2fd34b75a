#include "runtime/tuning.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "core/fail.hpp"
#include "runtime/access.hpp"
#include "runtime/cache_folder.hpp"
#include "runtime/opencl.hpp"

namespace pointcl {
namespace {

namespace fs = std::filesystem;

constexpr Tuning cpu_layout{
    .lanes = 8, .group = 256, .search_group = 1, .run_length = 4096, .radix_bits = 11, .radix_run = 16384};
constexpr Tuning gpu_layout{
    .lanes = 1, .group = 256, .search_group = 64, .run_length = 256, .radix_bits = 6, .radix_run = 256};

constexpr std::string_view stored_heading = "pointcl-tuning 1";

struct Setting {
    std::string_view name;
    std::size_t Tuning::*member;
    bool (*allows)(std::size_t);
};

constexpr bool is_group_size(std::size_t value) {
    return std::has_single_bit(value) && value <= 1024;
}

constexpr std::array<Setting, 6> settings{{
    {"lanes", &Tuning::lanes, [](std::size_t value) { return value == 1 || value == 8; }},
    {"group", &Tuning::group, is_group_size},
    {"search_group", &Tuning::search_group, is_group_size},
    {"extra_leaves", &Tuning::extra_leaves, [](std::size_t value) { return value <= 8; }},
    {"sort_bits", &Tuning::radix_bits, [](std::size_t value) { return value >= 4 && value <= 11; }},
    {"profile", &Tuning::profile, [](std::size_t value) { return value <= 1; }},
}};

const Quirks& quirks_of(const Device& device) {
    return detail::Access::impl(device)->quirks;
}

Tuning default_tuning(const Device& device) {
    const bool use_vectors = device.kind() == DeviceKind::cpu && !quirks_of(device).prefers_one_lane;
    return use_vectors ? cpu_layout : gpu_layout;
}

bool override_setting(Tuning& tuning, const Device& device, std::string_view pair) {
    if (pair == "layout=default") {
        tuning = default_tuning(device);
        return true;
    }
    if (pair == "layout=cpu" || pair == "layout=gpu") {
        tuning = pair.ends_with("cpu") ? cpu_layout : gpu_layout;
        return true;
    }
    if (pair == "gemm=tiled" || pair == "gemm=clblast") {
        tuning.uses_clblast = pair.ends_with("clblast");
        return true;
    }
    const std::size_t equals = pair.find('=');
    const auto* setting = std::ranges::find(settings, pair.substr(0, equals), &Setting::name);
    if (equals == std::string_view::npos || setting == settings.end()) return false;
    std::size_t& value = tuning.*setting->member;
    const auto [end, error] = std::from_chars(pair.data() + equals + 1, pair.data() + pair.size(), value);
    if (error != std::errc{} || end != pair.data() + pair.size() || !setting->allows(value)) return false;
    // The sort's table of counts then stays within a byte a key, which memory plans rely on.
    if (setting->member == &Tuning::radix_bits) tuning.radix_run = std::size_t{4} << value;
    return true;
}

Tuning overridden(Tuning tuning, const Device& device, const std::string& overrides) {
    std::istringstream pairs(overrides);
    for (std::string pair; std::getline(pairs >> std::ws, pair, ',');) {
        if (override_setting(tuning, device, pair)) continue;
        fail(ErrorCode::invalid_argument,
             "tuning: '{}' is none of layout=default|cpu|gpu, lanes=1|8, gemm=tiled|clblast, "
             "extra_leaves=0..8, "
             "sort_bits=4..11, profile=0|1, group=N or search_group=N (a power of two up to 1024)",
             pair);
    }
    return tuning;
}

fs::path entry_in(const fs::path& folder, const Device& device) {
    return folder / ("tuning-" + digest(identity_of(device)));
}

/// A damaged entry costs only speed, like any other in the cache.
Tuning stored_tuning(const Device& device, const fs::path& folder) {
    if (folder.empty()) return default_tuning(device);
    std::ifstream file(entry_in(folder, device));
    std::string heading, stored;
    std::getline(std::getline(file, heading), stored);
    try {
        return overridden(default_tuning(device), device, heading == stored_heading ? stored : "");
    } catch (const Error&) {
        return default_tuning(device);
    }
}

}  // namespace

Tuning choose_tuning(const Device& device, const ContextOptions& options) {
    const char* variable = std::getenv("POINTCL_TUNING");
    Tuning tuning = overridden(stored_tuning(device, cache_folder(options)), device,
                               options.tuning.empty() && variable ? variable : options.tuning);
    tuning.group = std::max(tuning.group, quirks_of(device).least_group);
    tuning.search_group = std::max(tuning.search_group, quirks_of(device).least_group);
    return tuning;
}

fs::path store_tuning(const Device& device, const ContextOptions& options) {
    overridden({}, device, options.tuning);
    const fs::path folder = cache_folder(options);
    if (folder.empty()) fail(ErrorCode::invalid_argument, "tuning: there is no cache folder to keep it in");
    fs::path entry = entry_in(folder, device);
    std::string line = options.tuning;
    std::erase(line, '\n');
    if (!write_entry(entry, fmt::format("{}\n{}\n", stored_heading, line)))
        fail(ErrorCode::io, "{}: cannot write the tuning there", folder.string());
    return entry;
}

}  // namespace pointcl
