#pragma once

#include <stdexcept>
#include <string>

#include <pointcl/export.hpp>

namespace pointcl {

enum class ErrorCode {
    invalid_argument,  ///< An option or argument is out of range.
    invalid_data,      ///< A file or a cloud cannot be used as it is.
    unsupported,       ///< Valid input that this build cannot handle, or input past a stated limit.
    io,                ///< The system refused a read or a write.
    no_device,         ///< No OpenCL device matches.
    device,            ///< The OpenCL driver failed.
    out_of_memory,     ///< The work does not fit the memory budget or the device.
    cancelled,         ///< The progress callback returned false.
};

/// The library's only exception. Its message names the operation or file, and the bad value.
class POINTCL_API Error : public std::runtime_error {
public:
    Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

    [[nodiscard]] ErrorCode code() const noexcept { return code_; }

private:
    ErrorCode code_;
};

}  // namespace pointcl
