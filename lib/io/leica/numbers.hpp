#pragma once

#include <span>

#include <pointcl/io.hpp>

#include "io/table/input_file.hpp"
#include "io/text/cells.hpp"

namespace pointcl::io::leica {

/// How a file writes its numbers, which may have been through a spreadsheet or another locale.
class Numbers {
public:
    Numbers(std::span<const Line> sample, const Warn& warn);

    /// Leaves out empty cells at the end, and gives none for a comment or an empty row.
    void split(const Line& line, text::Cells& cells) const;

    [[nodiscard]] std::optional<double> parse(std::string_view cell) const {
        return text::parse_cell(cell, style_);
    }
    [[nodiscard]] double require(const Line& line, std::string_view cell) const;

    /// The whole number that a line of just these cells states, if it does.
    [[nodiscard]] std::optional<std::uint64_t> count(const text::Cells& cells) const;

private:
    char delimiter_;
    text::NumberStyle style_;
};

}  // namespace pointcl::io::leica
