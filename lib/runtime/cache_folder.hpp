#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <pointcl/context.hpp>

/// What the entries of the cache share: kernels, and each device's tuning.
namespace pointcl {

/// Empty if nothing is to be kept.
std::filesystem::path cache_folder(const ContextOptions& options);

/// Changes with the device and with its driver's version.
std::string identity_of(const Device& device);

std::string digest(std::string_view bytes);

/// By rename, so that other processes see all of it or none. False if it cannot be written.
bool write_entry(const std::filesystem::path& entry, std::string_view bytes);

}  // namespace pointcl
