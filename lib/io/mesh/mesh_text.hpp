#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "io/mesh/builder.hpp"
#include "io/table/input_file.hpp"
#include "io/table/words.hpp"

namespace pointcl::io::mesh {

/// Whether `word` is the lower-case `keyword` in any case.
inline bool is_keyword(std::string_view word, std::string_view keyword) {
    return std::ranges::equal(word, keyword, [](char letter, char wanted) {
        return letter == wanted || (letter >= 'A' && letter <= 'Z' && letter - 'A' + 'a' == wanted);
    });
}

/// The text of a mesh file, line by line and word by word, without comments and empty lines.
class MeshText {
public:
    explicit MeshText(InputFile& input) : input_(input) {}

    /// Returns false at the end of the file.
    bool next_line();
    /// Moves to a row that the header has promised; `row` of the `count` came before it.
    void next_row(std::uint64_t row, std::uint64_t count, std::string_view rows);
    /// While the line ends in a backslash, joins the next one to it.
    void join_continued_lines();
    void warn_of_further_lines(const Builder& mesh);

    [[nodiscard]] std::uint64_t line() const { return line_; }
    [[nodiscard]] Place place() const { return {"line", line_}; }
    /// What is left of the line.
    std::string_view& rest() { return rest_; }

    /// Empty at the end of the line.
    std::string_view word() { return take_word(rest_); }
    template <class T>
    T integer(std::string_view meaning) {
        return require_number<T>(word(), line_, meaning);
    }
    double coordinate();
    Vector3 vertex() { return {coordinate(), coordinate(), coordinate()}; }

private:
    InputFile& input_;
    std::span<const Line> batch_;
    std::size_t next_ = 0;
    std::uint64_t line_ = 0;
    std::string_view rest_;
    std::string joined_;
    bool has_decimal_point_ = false;
    bool has_decimal_comma_ = false;
};

}  // namespace pointcl::io::mesh
