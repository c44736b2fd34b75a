#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/opencl.hpp"

namespace pointcl {

/// Builds programs, and keeps their binaries in a folder. A damaged entry, or a folder that cannot be
/// written, costs only a compilation.
class ProgramCache {
public:
    ProgramCache(cl::Context context, Device device, std::filesystem::path folder);

    /// `file` is a path below kernels/, and `defines` holds -D options.
    [[nodiscard]] cl::Program build(std::string_view file, const std::string& defines) const;

private:
    [[nodiscard]] std::optional<cl::Program> load(const std::filesystem::path& entry,
                                                  const std::string& options) const;

    cl::Context context_;
    Device device_;
    std::filesystem::path folder_;
};

}  // namespace pointcl
