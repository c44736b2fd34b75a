// Decodes a message of the offloading protocol, as a server and as a client.

#include <cstdint>
#include <string>

#include "offload/decoding.hpp"

namespace {

/// Few changes get past zstd, so the payload is also tried as the gaps inside one.
std::string with_compressed_payload(std::string_view message) {
    constexpr std::size_t header_bytes = 64;
    const std::string_view gaps = message.substr(std::min(header_bytes, message.size()));
    std::string payload(ZSTD_compressBound(gaps.size()), 0);
    payload.resize(ZSTD_compress(payload.data(), payload.size(), gaps.data(), gaps.size(), 1));
    return std::string(message.substr(0, header_bytes)) + payload;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): the runtime names it
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string_view message(reinterpret_cast<const char*>(data), size);
    pointcl::test::is_understood(message);
    pointcl::test::is_understood(with_compressed_payload(message));
    return 0;
}
