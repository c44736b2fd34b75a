#include "survey/job/paths.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "io/extension.hpp"

namespace pointcl::survey {

void refuse_bare_result_in(const Path& input) {
    if (input == "-") return;
    fail(ErrorCode::invalid_argument, "{} is an input, and would keep only the result; name another output",
         input.string());
}

bool is_picture(const Path& path) {
    return io::extension_of(path) == ".png";
}

bool is_page(const Path& path) {
    const std::string extension = io::extension_of(path);
    return extension == ".html" || extension == ".htm";
}

std::vector<Path> picture_paths(const Job& job) {
    std::vector<Path> paths;
    std::ranges::copy_if(job.outputs, std::back_inserter(paths), is_picture);
    return paths;
}

std::vector<Path> page_paths(const Job& job) {
    std::vector<Path> paths;
    std::ranges::copy_if(job.outputs, std::back_inserter(paths), is_page);
    return paths;
}

void write_text(const Path& path, std::string_view text) {
    io::OutputFile file(path);
    file.append(std::as_bytes(std::span(text)));
    file.commit();
}

Path place_of(const Path& path) {
    std::error_code error;
    const Path place = weakly_canonical(absolute(path, error), error);
    return error ? path : place;
}

}  // namespace pointcl::survey
