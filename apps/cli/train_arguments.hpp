#pragma once

#include "options.hpp"

namespace cli {

void add_train(CLI::App& app, Arguments& arguments);

}  // namespace cli
