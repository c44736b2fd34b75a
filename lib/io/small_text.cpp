#include "io/small_text.hpp"

#include "core/fail.hpp"
#include "io/table/input_file.hpp"

namespace pointcl::io::detail {

std::string read_small_text(const std::filesystem::path& path, std::size_t max_bytes) {
    InputFile file(path);
    file.start_text();
    const std::string_view text = file.peek(max_bytes + 1);
    if (text.size() > max_bytes)
        fail(ErrorCode::unsupported, "it is larger than the limit of {} bytes", max_bytes);
    return std::string(text);
}

}  // namespace pointcl::io::detail
