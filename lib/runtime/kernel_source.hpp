#pragma once

#include <span>
#include <string>
#include <string_view>

namespace pointcl {

struct KernelFile {
    std::string_view path;  ///< Below kernels/.
    std::string_view text;
};

/// Defined by the build.
std::span<const KernelFile> kernel_files();

/// A kernel file with each of its includes pasted in once, and #line marks for the compiler's messages.
std::string kernel_source(std::string_view path);

}  // namespace pointcl
