#include "nn/model/safetensors.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <fstream>
#include <limits>
#include <sstream>
#include <system_error>

#include <fmt/format.h>

#include "core/fail.hpp"
#include "nn/model/in_quotes.hpp"
#include "nn/model/json.hpp"

namespace pointcl::nn {
namespace {

static_assert(std::endian::native == std::endian::little, "values are copied without swapping bytes");

constexpr std::uint64_t length_size = sizeof(std::uint64_t);

template <class T>
T stored(const char* bytes) {
    T value;
    std::memcpy(&value, bytes, sizeof(T));
    return value;
}

double from_half(const char* bytes) {
    const int bits = stored<std::uint16_t>(bytes);
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    if (exponent == 31) return std::numeric_limits<double>::infinity();  // or NaN: both are refused
    const double size =
        exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
    return bits >> 15 ? -size : size;
}

double from_bfloat(const char* bytes) {
    return std::bit_cast<float>(std::uint32_t{stored<std::uint16_t>(bytes)} << 16);
}

struct FloatType {
    std::string_view name;
    std::size_t size;
    double (*decode)(const char*);
};

constexpr std::array<FloatType, 4> float_types{{
    {"F32", 4, [](const char* bytes) -> double { return stored<float>(bytes); }},
    {"F16", 2, from_half},
    {"BF16", 2, from_bfloat},
    {"F64", 8, stored<double>},
}};

/// Says what a file is that does not start as safetensors does.
[[noreturn]] void refuse_foreign(std::string_view start) {
    const bool is_pickle = start.size() > 1 && start[0] == '\x80' && start[1] >= 2 && start[1] <= 5;
    if (is_pickle || start.starts_with("PK\3\4"))
        fail(ErrorCode::unsupported,
             "this is a {}, as PyTorch saves. Loading a pickle can run any code, so pointcl reads only "
             "safetensors. The Python package converts it safely: pointcl-torch convert model.pth "
             "model.safetensors",
             is_pickle ? "pickle" : "zip archive");
    if (start.starts_with("version https://git-lfs"))
        fail(ErrorCode::invalid_data, "this is a Git LFS pointer, not the weights: run 'git lfs pull'");
    if (start.empty()) fail(ErrorCode::invalid_data, "the file is empty");
    fail(ErrorCode::invalid_data, "this is not a safetensors file: it starts with {}",
         in_quotes(start.substr(0, 16)));
}

Safetensors::Entry parse_entry(const std::string& name, const Json& json) {
    const auto holds_sizes = [&](const char* key) {
        return json.contains(key) && json[key].is_array() &&
               std::ranges::all_of(json[key], &Json::is_number_unsigned);
    };
    if (!json.contains("dtype") || !json["dtype"].is_string() || !holds_sizes("shape") ||
        !holds_sizes("data_offsets") || json["data_offsets"].size() != 2 ||
        json["data_offsets"][0] > json["data_offsets"][1])
        fail(ErrorCode::invalid_data, "the header gives tensor {} no valid dtype, shape and data_offsets",
             in_quotes(name));
    return {json["dtype"], json["shape"], json["data_offsets"][0], json["data_offsets"][1]};
}

/// Zero for an empty tensor, and more than `most` for any that has more.
std::size_t count_values(const std::vector<std::size_t>& shape, std::size_t most) {
    std::size_t count = 1;
    for (const std::size_t size : shape) count = std::min(count * std::min(size, most + 1), most + 1);
    return count;
}

}  // namespace

Safetensors::Safetensors(const std::filesystem::path& path) {
    std::error_code error;
    const std::filesystem::file_status status = std::filesystem::status(path, error);
    if (error) fail(ErrorCode::io, "cannot open it: {}", error.message());
    if (!is_regular_file(status))
        fail(ErrorCode::io, "this is {}, and a model is one safetensors file",
             is_directory(status) ? "a folder" : "a pipe or a device");
    file_ = std::make_unique<std::ifstream>(path, std::ios::binary | std::ios::ate);
    if (!*file_) fail(ErrorCode::io, "cannot open it: {}", std::generic_category().message(errno));
    read_header(static_cast<std::uint64_t>(file_->tellg()));
}

Safetensors::Safetensors(Bytes bytes)
    : file_(std::make_unique<std::istringstream>(std::string(bytes.content))) {
    read_header(bytes.content.size());
}

void Safetensors::read_header(std::uint64_t file_size) {
    const std::string start = read(0, std::min<std::uint64_t>(file_size, 32));
    // Some header lengths look like the start of a pickle, so the brace decides.
    if (start.size() <= length_size || start[length_size] != '{') refuse_foreign(start);
    const auto header_size = stored<std::uint64_t>(start.data());
    if (header_size > file_size - length_size)
        fail(ErrorCode::invalid_data,
             "the file is cut short: it has {} bytes, and its header alone claims {}", file_size,
             header_size);
    if (header_size > max_header_size)
        fail(ErrorCode::unsupported, "the header has {} bytes; the limit is {}", header_size,
             max_header_size);
    data_start_ = length_size + header_size;
    parse_header(read(length_size, header_size), file_size - data_start_);
}

void Safetensors::parse_header(const std::string& text, std::uint64_t data_size) {
    const Json header = parse_object(text, "the header");
    for (const auto& [name, json] : header.items()) {
        if (name != "__metadata__") {
            tensors_.emplace(name, parse_entry(name, json));
        } else if (!json.is_null()) {
            if (!json.is_object() || !std::ranges::all_of(json, &Json::is_string))
                fail(ErrorCode::invalid_data, "the header's __metadata__ must map strings to strings");
            json.get_to(metadata_);
        }
    }

    std::multimap<std::uint64_t, const std::string*> by_start;
    for (const auto& [name, entry] : tensors_) {
        if (entry.end > data_size)
            fail(ErrorCode::invalid_data, "the file is cut short: tensor {} ends {} bytes past its end",
                 in_quotes(name), entry.end - data_size);
        if (entry.begin != entry.end) by_start.emplace(entry.begin, &name);
    }
    const std::string* before = nullptr;
    for (const auto& [begin, name] : by_start) {
        if (before && begin < tensors_.at(*before).end)
            fail(ErrorCode::invalid_data, "tensors {} and {} overlap", in_quotes(*before), in_quotes(*name));
        before = name;
    }
}

std::string Safetensors::read(std::uint64_t start, std::uint64_t size) {
    std::string bytes(size, '\0');
    file_->seekg(static_cast<std::streamoff>(start));
    if (!file_->read(bytes.data(), std::ssize(bytes)))
        fail(ErrorCode::io, "cannot read {} bytes at byte {}", size, start);
    return bytes;
}

std::vector<double> Safetensors::values(const std::string& name) {
    const Entry& entry = tensors_.at(name);
    const auto* type = std::ranges::find(float_types, entry.type, &FloatType::name);
    if (type == float_types.end())
        fail(ErrorCode::unsupported, "tensor {} has the type {}; weights are F32, F16, BF16 or F64",
             in_quotes(name), in_quotes(entry.type));
    const std::size_t count = count_values(entry.shape, max_values);
    if (count > max_values - values_read_)
        fail(ErrorCode::unsupported, "tensor {} takes the model past the limit of {} weights",
             in_quotes(name), max_values);
    if (count * type->size != entry.end - entry.begin)
        fail(ErrorCode::invalid_data, "tensor {} has {} bytes, and its shape needs {}", in_quotes(name),
             entry.end - entry.begin, count * type->size);
    values_read_ += count;

    const std::string bytes = read(data_start_ + entry.begin, count * type->size);
    std::vector<double> result(count);
    for (std::size_t i = 0; i < count; ++i) {
        result[i] = type->decode(&bytes[i * type->size]);
        if (!std::isfinite(result[i]))
            fail(ErrorCode::invalid_data, "tensor {} holds NaN or infinity, first at value {}",
                 in_quotes(name), i);
    }
    return result;
}

}  // namespace pointcl::nn
