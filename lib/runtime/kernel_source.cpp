#include "runtime/kernel_source.hpp"

#include <algorithm>
#include <set>
#include <sstream>

#include "core/fail.hpp"

namespace pointcl {
namespace {

void paste(std::string_view path, std::set<std::string>& pasted, std::string& source) {
    if (!pasted.emplace(path).second) return;
    const auto files = kernel_files();
    const auto file = std::ranges::find(files, path, &KernelFile::path);
    if (file == files.end()) fail(ErrorCode::device, "the kernel file {} is not in this build", path);

    constexpr std::string_view directive = "#include \"";
    source += fmt::format("#line 1 \"{}\"\n", path);
    std::istringstream lines{std::string(file->text)};
    int number = 1;
    for (std::string line; std::getline(lines, line); ++number) {
        if (line.starts_with(directive)) {
            paste(line.substr(directive.size(), line.rfind('"') - directive.size()), pasted, source);
            line = fmt::format("#line {} \"{}\"", number + 1, path);
        }
        source += line + '\n';
    }
}

}  // namespace

std::string kernel_source(std::string_view path) {
    std::set<std::string> pasted;
    std::string source;
    paste(path, pasted, source);
    return source;
}

}  // namespace pointcl
