#pragma once

#include <string_view>

#include "survey/job/operation.hpp"

namespace pointcl::survey {

bool is_picture(const Path& path);
bool is_page(const Path& path);

std::vector<Path> picture_paths(const Job& job);
std::vector<Path> page_paths(const Job& job);

/// The same for any two spellings of a path.
Path place_of(const Path& path);

/// For an output without points that has this input's name. Throws, unless they are the standard streams.
void refuse_bare_result_in(const Path& input);

/// Replaces a file whole.
void write_text(const Path& path, std::string_view text);

}  // namespace pointcl::survey
