#pragma once

#include "options.hpp"

namespace cli {

void add_sdf(CLI::App& app, Arguments& arguments);

/// Some options of `sdf` take a varying number of values, and CLI11 would give them the meshes that follow.
/// So the words that look like their values become one word with them, as in "--grid=64,64,32".
std::vector<std::string> with_optional_values_joined(const std::vector<std::string>& words);

}  // namespace cli
