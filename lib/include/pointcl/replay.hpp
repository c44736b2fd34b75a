#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include <pointcl/detection.hpp>

namespace pointcl::survey {

struct ReplayOptions {
    std::size_t max_points = 2'000'000;  ///< Of all frames together. From 100 to 20 million.
    std::string title;                   ///< By default the page's name.
};

/// What a replay tells of a frame. Frames are numbered from 0, as they are added.
struct ReplayFrame {
    std::string file;
    double seconds = 0;  ///< From the first frame.
    std::span<const Detection> boxes;
    std::optional<std::uint64_t> source_frame;  ///< The one in which the boxes were found.
    bool stale = false;
    std::size_t bytes = 0;          ///< That were sent, or 0 if the frame was skipped.
    std::optional<double> latency;  ///< Of the answer that gave the boxes, in seconds.
    std::optional<std::span<const Detection>> truth;
    std::optional<double> mean_iou;
};

/// An .html page that plays a stream's frames with their boxes. A stream of any length takes bounded memory:
/// its frames are thinned, and then only some are kept. See docs/viewer.md. For one thread at a time.
class POINTCL_API Replay {
public:
    /// Throws if the page cannot be written there.
    explicit Replay(const std::filesystem::path& path, const ReplayOptions& options = {});
    Replay(Replay&&) noexcept;
    Replay& operator=(Replay&&) noexcept;
    ~Replay();

    /// The points are in metres. Invalid points and boxes are passed over. It copies what it keeps.
    void add(const PointView& points, const ReplayFrame& frame);

    /// Replaces the path whole, and ends the replay. Without it, no trace is left.
    void commit();

private:
    struct Impl;
    std::unique_ptr<Impl> impl_;
};

}  // namespace pointcl::survey
