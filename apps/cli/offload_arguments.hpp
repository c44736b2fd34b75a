#pragma once

#include <CLI/CLI.hpp>

#include "arguments.hpp"

namespace cli {

/// serve, stream and keys.
void add_offloading(CLI::App& app, Arguments& arguments);

}  // namespace cli
