#pragma once

#include <span>

#include <pointcl/io.hpp>

#include "io/table/input_file.hpp"
#include "io/text/cells.hpp"

namespace pointcl::io::text {

constexpr std::string_view delimiters = ";\t|, ";

/// Whether the cells hold three numbers or more.
bool looks_like_point(const Cells& cells);

/// Whether, under some delimiter, the line has three cells or more, and numbers in the second and third.
bool resembles_row(std::string_view line);

/// The delimiter under which the most lines look like points.
char find_delimiter(std::span<const Line> lines);

/// How the sample's rows write numbers. Warns where 1,234 could be read in two ways.
NumberStyle find_number_style(std::span<const Line> rows, char delimiter, const Warn& warn);

}  // namespace pointcl::io::text
