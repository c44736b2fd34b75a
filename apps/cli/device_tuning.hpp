#pragma once

#include <string>

#include "run.hpp"

namespace cli {

/// Times each choice in turn with the winners so far, and reports every trial. Gives the settings that beat
/// the defaults, for ContextOptions::tuning.
std::string find_best_tuning(Run& run, const pointcl::Device& device);

}  // namespace cli
