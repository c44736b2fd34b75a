#include "runtime/cache_folder.hpp"

#include <cstdlib>

#include <fmt/format.h>
#include <xxhash.h>

#include "core/whole_file.hpp"
#include "runtime/access.hpp"
#include "runtime/opencl.hpp"

namespace pointcl {

namespace fs = std::filesystem;

fs::path cache_folder(const ContextOptions& options) {
    if (options.cache_folder) return *options.cache_folder;
    if (const char* own = std::getenv("POINTCL_CACHE_DIR")) return own;
    if (const char* caches = std::getenv("XDG_CACHE_HOME"); caches && *caches)
        return fs::path(caches) / "pointcl";
    if (const char* home = std::getenv("HOME"); home && *home) return fs::path(home) / ".cache/pointcl";
    return {};
}

std::string identity_of(const Device& device) {
    const auto& impl = *detail::Access::impl(device);
    return fmt::format("{}\n{}\n{}\n{}", impl.platform, impl.platform_version, impl.name,
                       impl.driver_version);
}

std::string digest(std::string_view bytes) {
    const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

bool write_entry(const fs::path& entry, std::string_view bytes) {
    std::error_code ignored;
    fs::create_directories(entry.parent_path(), ignored);
    try {
        WholeFile file(entry);
        file.append(std::as_bytes(std::span(bytes)));
        file.commit();
        return true;
    } catch (const Error&) {
        return false;
    }
}

}  // namespace pointcl
