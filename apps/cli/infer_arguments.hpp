#pragma once

#include <CLI/CLI.hpp>

#include "arguments.hpp"

namespace cli {

void add_infer(CLI::App& app, Arguments& arguments);

}  // namespace cli
