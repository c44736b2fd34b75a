#include "core/fail.hpp"
#include "io/las/las.hpp"

namespace pointcl::io::las {

std::unique_ptr<Source> open_source(const std::filesystem::path&, const ReadOptions&) {
    fail(ErrorCode::unsupported, "this build cannot read LAS");
}

}  // namespace pointcl::io::las
