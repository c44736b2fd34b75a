#pragma once

#include <CLI/CLI.hpp>

#include "arguments.hpp"

namespace cli {

void add_infer(CLI::App& app, Arguments& arguments);

/// A bare --approximate would take a file that follows it for its list.
void settle_bare_approximate(std::vector<std::string>& words);

}  // namespace cli
