#include "runtime/program_cache.hpp"

#include <fstream>
#include <sstream>

#include "core/fail.hpp"
#include "runtime/access.hpp"
#include "runtime/cache_folder.hpp"
#include "runtime/kernel_source.hpp"

namespace pointcl {
namespace {

namespace fs = std::filesystem;

/// An entry is this line and then the binary. Drivers crash on damaged binaries, hence the checksum.
std::string first_line(std::string_view binary) {
    return "pointcl-kernel 1 " + digest(binary);
}

void store(const fs::path& entry, const cl::Program& program) {
    cl_int status = CL_SUCCESS;
    // A caller's context may hold several devices, and only ours has a binary.
    std::string binary;
    for (const auto& bytes : program.getInfo<CL_PROGRAM_BINARIES>(&status)) {
        if (!bytes.empty()) binary.assign(bytes.begin(), bytes.end());
    }
    if (status == CL_SUCCESS && !binary.empty()) write_entry(entry, first_line(binary) + '\n' + binary);
}

}  // namespace

ProgramCache::ProgramCache(cl::Context context, Device device, fs::path folder)
    : context_(std::move(context)), device_(std::move(device)), folder_(std::move(folder)) {}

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
    const fs::path entry = folder_ / digest(fmt::format("{}\n{}\n{}", identity_of(device_), options, source));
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
