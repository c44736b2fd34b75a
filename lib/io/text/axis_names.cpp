#include "io/text/axis_names.hpp"

#include <algorithm>

#include "io/lower_case.hpp"
#include "io/table/words.hpp"

namespace pointcl::io::text {
namespace {

/// Each row gives the words for x, y and z. An earlier row wins over a later one.
constexpr std::array<std::array<std::string_view, 3>, 5> synonyms{{
    {"x", "y", "z"},
    {"easting eastings east rechtswert ost", "northing northings north hochwert nord", "elevation elev"},
    {"", "", "height altitude alt h\u00F6he h\xF6he hoehe"},
    {"e", "n", "h el rl"},
    {"longitude lon long lng", "latitude lat", ""},
}};
constexpr std::size_t degrees_row = 4;

constexpr std::string_view filler_words =
    "m mm cm ft us usft feet metres meters deg degrees in coord coords coordinate coordinates pos position "
    "point points utm local global grid";

bool is_among(std::string_view word, std::string_view list) {
    for (auto entry = take_word(list); !entry.empty(); entry = take_word(list)) {
        if (entry == word) return true;
    }
    return false;
}

/// The one word that is left of a heading without its unit and its filler words, or nothing.
std::string core_word(const std::string& heading) {
    std::string text = lower_case(heading.substr(0, heading.find_first_of("([")));
    for (const std::string_view mark : {"_", "-", ".", "/", "\u00A0"}) {
        for (auto at = text.find(mark); at != std::string::npos; at = text.find(mark, at)) {
            text.replace(at, mark.size(), mark.size(), ' ');
        }
    }
    std::vector<std::string> words = split_words(text);
    std::erase_if(words, [](const std::string& word) { return is_among(word, filler_words); });
    return words.size() == 1 ? words[0] : "";
}

}  // namespace

std::size_t NamedAxes::found() const {
    return static_cast<std::size_t>(
        std::ranges::count(columns, true, &std::optional<std::size_t>::has_value));
}

NamedAxes find_named_axes(const std::vector<std::string>& headings) {
    std::vector<std::string> cores(headings.size());
    std::ranges::transform(headings, cores.begin(), core_word);
    NamedAxes axes;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        std::optional<std::size_t>& column = axes.columns[axis];
        const auto claim = [&](const auto& matches) {
            for (std::size_t i = 0; i < headings.size(); ++i) {
                if (matches(i)) (column ? axes.rival : column) = i;
            }
        };
        claim([&](std::size_t i) { return lower_case(headings[i]) == synonyms[0][axis]; });
        for (std::size_t row = 0; row < synonyms.size() && !column; ++row) {
            claim([&](std::size_t i) { return is_among(cores[i], synonyms[row][axis]); });
            axes.degrees = axes.degrees || (column && row == degrees_row);
        }
    }
    return axes;
}

}  // namespace pointcl::io::text
