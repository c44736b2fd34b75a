#pragma once

#include <string>
#include <vector>

/// Stands between the library and OpenCL: the test program defines OpenCL's functions itself.
namespace pointcl::test {

struct DriverLog {
    /// Those that can fail. Retaining and releasing cannot, given a valid object.
    std::vector<std::string> calls;
    int references = 0;  ///< Made or retained, less those released.
    int mappings = 0;
};

/// Starts a new log, in which the call at this position fails.
void fail_call(std::size_t position);

DriverLog driver_log();

}  // namespace pointcl::test
