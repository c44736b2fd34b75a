#include "io/pcd/header.hpp"

#include <map>

#include "io/lower_case.hpp"
#include "io/table/type_letter.hpp"
#include "io/table/words.hpp"

namespace pointcl::io::pcd {
namespace {

struct Entry {
    std::vector<std::string> words;
    std::uint64_t line = 0;
};

/// By keyword, in lower case.
using Entries = std::map<std::string, Entry>;

Entries read_entries(InputFile& input, CrsComments& crs) {
    constexpr std::array<std::string_view, 11> keywords{"version",   "fields", "columns", "size",
                                                        "type",      "count",  "width",   "height",
                                                        "viewpoint", "points", "data"};
    input.start_text();
    Entries entries;
    while (!entries.contains("data")) {
        const Line line = input.take_header_line();
        std::string_view text = trim(line.text);
        if (text.starts_with('#')) {
            crs.add(text.substr(1));
            continue;
        }
        const std::string keyword = lower_case(std::string(take_word(text)));
        Entry entry{split_words(text.substr(0, text.find(" #"))), line.number};
        if (std::ranges::count(keywords, keyword) == 0 || entry.words.empty()) {
            fail(ErrorCode::invalid_data, "line {}: '{}' does not belong in a PCD header{}", line.number,
                 excerpt(line.text), input.peek(1).empty() ? "; the file is cut short" : "");
        }
        entries[keyword == "columns" ? "fields" : keyword] = std::move(entry);
    }
    return entries;
}

/// The entry, which must have `size` words. Old files leave some out, and then all its words are `usual`.
Entry list_entry(const Entries& entries, const std::string& keyword, std::size_t size, const char* usual) {
    const auto found = entries.find(keyword);
    if (found == entries.end()) return {std::vector<std::string>(size, usual)};
    const Entry& entry = found->second;
    if (entry.words.size() == size) return entry;
    fail(ErrorCode::invalid_data, "line {}: '{}' has {} values, not {}", entry.line, keyword,
         entry.words.size(), size);
}

std::optional<std::uint64_t> count_entry(const Entries& entries, const std::string& keyword) {
    if (!entries.contains(keyword)) return std::nullopt;
    const Entry entry = list_entry(entries, keyword, 1, "");
    return require_number<std::uint64_t>(entry.words[0], entry.line, "count");
}

Columns parse_columns(const Entries& entries) {
    if (!entries.contains("fields")) fail(ErrorCode::invalid_data, "the header has no FIELDS line");
    const std::vector<std::string>& names = entries.at("fields").words;
    require_few_values(names.size());
    const Entry sizes = list_entry(entries, "size", names.size(), "4");
    const Entry types = list_entry(entries, "type", names.size(), "F");
    const Entry counts = list_entry(entries, "count", names.size(), "1");
    Columns columns;
    for (std::size_t i = 0; i < names.size(); ++i) {
        const auto size = require_number<std::size_t>(sizes.words[i], sizes.line, "size");
        const std::optional<DataType> type = type_from_letter(lower_case(types.words[i])[0], size);
        if (!type) {
            fail(ErrorCode::unsupported, "field '{}' has the unknown TYPE {} of SIZE {}", excerpt(names[i]),
                 excerpt(types.words[i]), size);
        }
        columns.push_back(
            {names[i], *type, require_number<std::size_t>(counts.words[i], counts.line, "count")});
    }
    return columns;
}

Encoding parse_encoding(const Entry& data) {
    const std::string name = lower_case(data.words[0]);
    if (name == "ascii") return Encoding::ascii;
    if (name == "binary") return Encoding::binary;
    if (name == "binary_compressed") return Encoding::compressed;
    fail(ErrorCode::invalid_data, "line {}: unknown DATA '{}'", data.line, excerpt(name));
}

}  // namespace

Header read_header(InputFile& input, const Warn& warn) {
    Header header;
    const Entries entries = read_entries(input, header.crs);
    header.columns = parse_columns(entries);
    header.encoding = parse_encoding(entries.at("data"));

    const std::optional<std::uint64_t> points = count_entry(entries, "points");
    const std::optional<std::uint64_t> width = count_entry(entries, "width");
    const std::uint64_t height = count_entry(entries, "height").value_or(1);
    std::uint64_t cells = 0;
    const bool has_grid = width && !__builtin_mul_overflow(*width, height, &cells);
    if (!points && !has_grid) fail(ErrorCode::invalid_data, "the header has no POINTS line");
    header.points = points.value_or(cells);
    if (has_grid && cells == header.points) {
        header.details.pcd_width = *width;
        header.details.pcd_height = height;
    } else if (width) {
        warn(fmt::format("WIDTH {} and HEIGHT {} disagree with POINTS {}, which is used", *width, height,
                         *points));
    }

    if (entries.contains("viewpoint")) {
        std::array<double, 7>& viewpoint = header.details.pcd_viewpoint;
        const Entry entry = list_entry(entries, "viewpoint", viewpoint.size(), "");
        for (std::size_t i = 0; i < viewpoint.size(); ++i) {
            viewpoint[i] = require_number<double>(entry.words[i], entry.line, "number");
        }
    }
    return header;
}

}  // namespace pointcl::io::pcd
