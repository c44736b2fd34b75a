#include "io/array/array.hpp"
#include "io/table/columns.hpp"
#include "io/table/type_letter.hpp"
#include "io/table/words.hpp"

namespace pointcl::io::array {
namespace {

[[noreturn]] void fail_damaged(std::string_view key) {
    fail(ErrorCode::invalid_data, "the .npy header has no valid '{}'", key);
}

/// What follows a key in the header, which is a Python dictionary.
std::string_view value_of(std::string_view dictionary, std::string_view key) {
    const std::size_t colon = dictionary.find(':', dictionary.find(key));
    if (colon == std::string_view::npos) fail_damaged(key);
    return trim(dictionary.substr(colon + 1));
}

std::vector<std::uint64_t> parse_shape(std::string_view text) {
    const std::size_t end = text.find(')');
    if (!text.starts_with('(') || end == std::string_view::npos) fail_damaged("shape");
    std::string list(text.substr(1, end - 1));
    std::ranges::replace(list, ',', ' ');
    std::erase(list, 'L');  // Python 2 wrote 3L
    std::vector<std::uint64_t> shape;
    for (const std::string& word : split_words(list)) {
        const std::optional<std::uint64_t> extent = parse_number<std::uint64_t>(word);
        if (!extent) fail_damaged("shape");
        shape.push_back(*extent);
    }
    return shape;
}

void parse_type(std::string_view text, NpyHeader& header) {
    std::optional<DataType> type;
    if (text.size() > 4 && is_digit(text[3]) && text[4] == text[0]) {  // such as '<f4'
        type = type_from_letter(text[2], static_cast<std::size_t>(text[3] - '0'));
    }
    if (text.size() > 4 && text.substr(1, 3) == "|b1") type = DataType::uint8;  // bool
    if (!type) {
        fail(ErrorCode::unsupported, "the array's type is {}, and must be float32, float64 or an integer",
             text.starts_with('[') ? "structured" : excerpt(text.substr(0, text.find(','))));
    }
    header.type = *type;
    header.big_endian = text[1] == '>';
}

}  // namespace

NpyHeader read_npy_header(InputFile& input) {
    if (!npy_magic.starts_with(input.peek(npy_magic.size()))) {
        fail(ErrorCode::invalid_data, "not a .npy file: it does not start with NumPy's signature");
    }
    const int version = static_cast<unsigned char>(input.take(npy_magic.size() + 2)[npy_magic.size()]);
    if (version < 1 || version > 3) fail(ErrorCode::unsupported, "unknown .npy version {}", version);
    const std::size_t size = version == 1 ? load_value<std::uint16_t>(input.take(2).data())
                                          : load_value<std::uint32_t>(input.take(4).data());
    if (size > max_header_bytes) {
        fail(ErrorCode::unsupported, "the header is longer than the limit of {} bytes", max_header_bytes);
    }
    const std::string_view dictionary = input.take(size);
    NpyHeader header;
    parse_type(value_of(dictionary, "descr"), header);
    header.fortran_order = value_of(dictionary, "fortran_order").starts_with("True");
    header.shape = parse_shape(value_of(dictionary, "shape"));
    return header;
}

}  // namespace pointcl::io::array
