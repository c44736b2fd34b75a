#include "io/pose/heading.hpp"

#include <algorithm>
#include <array>

#include "core/fail.hpp"
#include "io/lower_case.hpp"
#include "io/table/words.hpp"

namespace pointcl::io {
namespace {

using Words = std::initializer_list<std::string_view>;

bool is_one_of(std::string_view word, Words words) {
    return std::ranges::find(words, word) != words.end();
}

}  // namespace

Heading::Heading(std::string_view text, bool is_comment) : text_(trim(text)), is_comment_(is_comment) {
    std::string plain = lower_case(text_);
    std::ranges::replace_if(
        plain, [](char letter) { return std::string_view(",;:|\"()[]").find(letter) != std::string::npos; },
        ' ');
    const std::array<std::vector<std::string_view>, 7> spellings{{{"x", "tx", "easting", "east", "e"},
                                                                  {"y", "ty", "northing", "north", "n"},
                                                                  {"z", "tz", "height", "elevation", "h"},
                                                                  {"qx", "q_x"},
                                                                  {"qy", "q_y"},
                                                                  {"qz", "q_z"},
                                                                  {"qw", "q_w", "w"}}};
    for (const std::string& word : split_words(plain)) {
        if (is_one_of(word, {"cm", "mm", "ft", "us-ft", "feet"})) other_unit_ = word;
        if (word == other_unit_ || is_one_of(word, {"m", "s", "ns"})) continue;
        words_.push_back(word);
        for (std::size_t part = 0; part < spellings.size(); ++part) {
            if (std::ranges::count(spellings[part], word) > 0) parts_.push_back(part);
        }
    }
}

// Any other column might be an angle, which must not be dropped.
bool Heading::is_aside(std::size_t column, std::size_t width) const {
    if (!names_parts() || words_.size() != width) return false;
    return (column == 0 && words_[0] == "t") ||
           is_one_of(words_[column], {"time", "timestamp", "date", "id", "name", "station", "scan", "file",
                                      "note", "notes", "comment", "remark", "remarks", "description"});
}

std::vector<double> Heading::in_order(const std::vector<double>& values, const Warn& warn) const {
    if (!other_unit_.empty())
        warn(fmt::format("'{}' is not applied: the translation has the unit of the scan's coordinates",
                         other_unit_));
    std::vector<double> ordered;
    for (std::size_t part = 0; part < values.size() && parts_.size() == values.size(); ++part) {
        const auto column = std::ranges::find(parts_, part);
        if (column != parts_.end()) ordered.push_back(values[column - parts_.begin()]);
    }
    if (ordered.size() == values.size()) return ordered;
    if (values.size() > 3) {
        fail(ErrorCode::invalid_data,
             "the order of its {} numbers is unclear, since qw may come first or last; name them in a line "
             "above, such as '{}x y z qx qy qz qw'",
             values.size(), values.size() > 7 ? "time " : "");
    }
    if (names_parts())
        fail(ErrorCode::invalid_data, "its 3 numbers do not match the names in '{}'", excerpt(text_));
    if (is_comment_ || words_.size() != values.size()) return values;
    fail(ErrorCode::invalid_data,
         "its columns are '{}', not 'x y z'; start that line with # if it is a title", excerpt(text_));
}

}  // namespace pointcl::io
