#include "survey/page/encoding.hpp"

#include <isa-l/igzip_lib.h>
#include <openssl/evp.h>

#include <nlohmann/json.hpp>

#include "core/fail.hpp"

namespace pointcl::survey {

std::string base64(std::span<const unsigned char> bytes) {
    std::string text((bytes.size() + 2) / 3 * 4, '\0');
    EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()), bytes.data(),
                    static_cast<int>(bytes.size()));
    return text;
}

std::string packed(std::span<const unsigned char> bytes) {
    std::vector<unsigned char> work(ISAL_DEF_LVL1_DEFAULT), out(bytes.size() + bytes.size() / 64 + 1024);
    const auto stream = std::make_unique<isal_zstream>();
    isal_deflate_stateless_init(stream.get());
    stream->gzip_flag = IGZIP_ZLIB;
    stream->level = 1;
    stream->level_buf = work.data();
    stream->level_buf_size = static_cast<std::uint32_t>(work.size());
    stream->next_in = const_cast<unsigned char*>(bytes.data());
    stream->avail_in = static_cast<std::uint32_t>(bytes.size());
    stream->next_out = out.data();
    stream->avail_out = static_cast<std::uint32_t>(out.size());
    if (const int status = isal_deflate_stateless(stream.get()); status != COMP_OK)
        fail(ErrorCode::io, "cannot compress the page's points: ISA-L gave {}", status);
    return base64(std::span(out).first(stream->total_out));
}

std::string json_string(std::string_view text) {
    return without_tags(nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

std::string without_tags(std::string_view json) {
    std::string safe;
    for (const char letter : json) letter == '<' ? safe += "\\u003c" : safe += letter;
    return safe;
}

}  // namespace pointcl::survey
