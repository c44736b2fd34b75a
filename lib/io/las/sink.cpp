#include "core/fail.hpp"
#include "io/las/las.hpp"

namespace pointcl::io::las {

std::unique_ptr<Sink> open_sink(OutputFile&, const WriteOptions&) {
    fail(ErrorCode::unsupported, "this build cannot write LAS");
}

}  // namespace pointcl::io::las
