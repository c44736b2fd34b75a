#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace bench {

struct Usage {
    double seconds = 0;
    double peak_bytes = 0;
};

/// Runs a command, and throws unless it succeeds.
Usage run_process(const std::vector<std::string>& command);

bool succeeds(const std::vector<std::string>& command);

std::string beside_this_program(const std::string& name);

/// The `pointcl` beside this program.
std::string pointcl_program();

/// A new folder that goes with this object.
class Scratch {
public:
    Scratch();
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch();

    std::string operator/(const std::string& name) const { return folder_ / name; }

private:
    std::filesystem::path folder_;
};

}  // namespace bench
