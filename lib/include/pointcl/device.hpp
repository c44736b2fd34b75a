#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <pointcl/export.hpp>

namespace pointcl {

namespace detail {
struct Access;
}

enum class DeviceKind { gpu, cpu, other };

/// An OpenCL device. Copies are cheap.
class POINTCL_API Device {
public:
    [[nodiscard]] const std::string& name() const;
    [[nodiscard]] const std::string& vendor() const;
    [[nodiscard]] const std::string& platform() const;
    [[nodiscard]] const std::string& driver_version() const;
    [[nodiscard]] DeviceKind kind() const;
    [[nodiscard]] unsigned compute_units() const;
    [[nodiscard]] std::uint64_t memory() const;  ///< In bytes.

private:
    friend detail::Access;
    struct Impl;
    explicit Device(std::shared_ptr<const Impl> impl) : impl_(std::move(impl)) {}
    std::shared_ptr<const Impl> impl_;
};

/// "gpu", "cpu" or "other".
POINTCL_API std::string_view name_of(DeviceKind kind);

/// Every usable device, best first. With none, it throws an Error that says what to install.
POINTCL_API std::vector<Device> devices();

/// The best device that `selector` matches: "gpu", "cpu", "pocl", a position in devices(), or part of a
/// device's, vendor's or platform's name. Empty means the variable POINTCL_DEVICE, or else the best of all.
POINTCL_API Device find_device(std::string_view selector = {});

}  // namespace pointcl
