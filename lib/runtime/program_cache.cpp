#include "runtime/program_cache.hpp"

#include <cstdlib>
#include <fstream>
#include <random>
#include <sstream>

#include <xxhash.h>

#include "core/fail.hpp"
#include "runtime/access.hpp"
#include "runtime/kernel_source.hpp"

namespace pointcl {
namespace {

namespace fs = std::filesystem;

std::string digest(std::string_view bytes) {
    const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

/// An entry is this line and then the binary. Drivers crash on damaged binaries, hence the checksum.
std::string first_line(std::string_view binary) {
    return "pointcl-kernel 1 " + digest(binary);
}

fs::path default_folder() {
    if (const char* own = std::getenv("POINTCL_CACHE_DIR")) return own;
    if (const char* caches = std::getenv("XDG_CACHE_HOME"); caches && *caches)
        return fs::path(caches) / "pointcl";
    if (const char* home = std::getenv("HOME"); home && *home) return fs::path(home) / ".cache/pointcl";
    return {};
}

void store(const fs::path& entry, const cl::Program& program) {
    std::error_code error;
    fs::create_directories(entry.parent_path(), error);
    const fs::path draft = fmt::format("{}.{:x}", entry.string(), std::random_device{}());
    std::ofstream file(draft, std::ios::binary);
    if (!file) return;
    // A caller's context may hold several devices, and only ours has a binary.
    std::string binary;
    for (const auto& bytes : program.getInfo<CL_PROGRAM_BINARIES>()) {
        if (!bytes.empty()) binary.assign(bytes.begin(), bytes.end());
    }
    file << first_line(binary) << '\n' << binary;
    file.close();
    if (file && !binary.empty()) fs::rename(draft, entry, error);
    fs::remove(draft, error);
}

}  // namespace

ProgramCache::ProgramCache(cl::Context context, Device device, const std::optional<fs::path>& folder)
    : context_(std::move(context)), device_(std::move(device)), folder_(folder.value_or(default_folder())) {}

std::optional<cl::Program> ProgramCache::load(const fs::path& entry, const std::string& options) const {
    std::ifstream file(entry, std::ios::binary);
    std::string line;
    std::ostringstream rest;
    if (!std::getline(file, line) || !(rest << file.rdbuf())) return std::nullopt;
    const std::string_view binary = rest.view();
    if (line != first_line(binary)) return std::nullopt;

    const std::vector<cl::Device> targets{detail::Access::impl(device_)->native};
    cl_int status = CL_SUCCESS;
    const cl::Program::Binaries binaries{std::vector<unsigned char>(binary.begin(), binary.end())};
    cl::Program program(context_, targets, binaries, nullptr, &status);
    if (status != CL_SUCCESS || program.build(targets, options.c_str()) != CL_SUCCESS) return std::nullopt;
    return program;
}

cl::Program ProgramCache::build(std::string_view file, const std::string& defines) const {
    const auto& device = *detail::Access::impl(device_);
    const std::string source = kernel_source(file);
    // Without -w, some drivers print a count of their warnings on the caller's stderr.
    const std::string options = "-cl-std=CL1.2 -w " + defines;
    const fs::path entry =
        folder_ / digest(fmt::format("{}\n{}\n{}\n{}\n{}\n{}", device.platform, device.platform_version,
                                     device.name, device.driver_version, options, source));
    if (!folder_.empty()) {
        if (auto cached = load(entry, options)) return *cached;
    }

    cl_int status = CL_SUCCESS;
    cl::Program program(context_, source, false, &status);
    check(status, "create a program");
    status = program.build(std::vector{device.native}, options.c_str());
    if (status != CL_SUCCESS) {
        fail(ErrorCode::device, "{} did not compile on {} (error {}; options {}):\n{}", file, device.name,
             status, options, program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device.native));
    }
    if (!folder_.empty()) store(entry, program);
    return program;
}

}  // namespace pointcl
