#include <algorithm>
#include <cmath>
#include <utility>

#include "core/fail.hpp"
#include "nn/model/in_quotes.hpp"
#include "nn/model/json.hpp"
#include "nn/model/safetensors.hpp"

namespace pointcl::nn {

std::string to_safetensors(const std::map<std::string, TensorView>& tensors,
                           const std::map<std::string, std::string>& metadata) {
    for (const auto& [key, text] : metadata) {
        if (!is_utf8(text)) fail(ErrorCode::invalid_argument, "the text for {} is not UTF-8", in_quotes(key));
    }
    Json json{{"__metadata__", metadata}};
    std::uint64_t end = 0;
    for (const auto& [name, tensor] : tensors) {
        if (!std::ranges::all_of(tensor.values, [](float value) { return std::isfinite(value); }))
            fail(ErrorCode::invalid_data, "tensor {} holds NaN or infinity", in_quotes(name));
        const std::uint64_t begin = std::exchange(end, end + tensor.values.size_bytes());
        json[name] = {{"dtype", "F32"}, {"shape", tensor.shape}, {"data_offsets", {begin, end}}};
    }
    std::string header = json.dump();
    header.resize((header.size() + 7) / 8 * 8, ' ');  // aligns the values for readers that map the file
    const std::uint64_t header_size = header.size();
    if (header_size > Safetensors::max_header_size)
        fail(ErrorCode::unsupported, "the header would have {} bytes; the limit is {}", header_size,
             Safetensors::max_header_size);

    std::string bytes;
    bytes.reserve(sizeof(header_size) + header_size + end);
    bytes.append(reinterpret_cast<const char*>(&header_size), sizeof(header_size)).append(header);
    for (const auto& [name, tensor] : tensors)
        bytes.append(reinterpret_cast<const char*>(tensor.values.data()), tensor.values.size_bytes());
    return bytes;
}

}  // namespace pointcl::nn
