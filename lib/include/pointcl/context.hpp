#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <pointcl/device.hpp>
#include <pointcl/export.hpp>
#include <pointcl/progress.hpp>

namespace pointcl {

struct ContextOptions {
    /// The most bytes that the context's buffers may hold at once; 0 means 90 % of the device's memory.
    std::size_t memory_budget = 0;
    Progress progress;
    /// Where compiled kernels are kept; an empty path keeps none. By default POINTCL_CACHE_DIR, or else
    /// "pointcl" in the user's cache folder.
    std::optional<std::filesystem::path> cache_folder;
    /// Overrides how kernels are laid out, such as "layout=gpu,group=128"; by default POINTCL_TUNING.
    /// It changes speed alone. See docs/devices.md.
    std::string tuning;
};

struct StageTime {
    std::string stage;
    double seconds = 0;
};

/// A device with its queue, compiled kernels and memory. Copies share it, and whatever is made from it keeps
/// it alive. Operations return when they are done. Several threads may call them; they take turns.
class POINTCL_API Context {
public:
    /// On find_device().
    Context();
    explicit Context(const ContextOptions& options);
    explicit Context(const Device& device, const ContextOptions& options = {});

    [[nodiscard]] Device device() const;

    /// The time spent in each stage so far, in order of first use.
    [[nodiscard]] std::vector<StageTime> timings() const;

    /// The most bytes that its buffers have held at once.
    [[nodiscard]] std::size_t peak_memory() const;

private:
    friend detail::Access;
    struct Impl;
    explicit Context(std::shared_ptr<Impl> impl) : impl_(std::move(impl)) {}
    std::shared_ptr<Impl> impl_;
};

/// Keeps `options.tuning` in the cache folder, as the start of every later context on this device and driver.
/// Gives the file.
POINTCL_API std::filesystem::path store_tuning(const Device& device, const ContextOptions& options);

}  // namespace pointcl
