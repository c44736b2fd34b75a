#pragma once

#include "options.hpp"

namespace cli {

void add_knn(CLI::App& app, Arguments& arguments);
void add_sample(CLI::App& app, Arguments& arguments);

}  // namespace cli
