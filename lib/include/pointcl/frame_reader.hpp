#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include <pointcl/io.hpp>

namespace pointcl::io {

struct Frame {
    std::filesystem::path file;  ///< "-" for standard input.
    Cloud cloud;                 ///< Without fields.
};

/// Reads a sequence of clouds. An input is one of:
/// - a point file;
/// - a folder, which stands for its files of the commonest point format, in the order of the numbers in their
///   names, or for KITTI's folder "velodyne" inside it;
/// - "-", which stands for .npy arrays that follow each other on standard input.
class POINTCL_API FrameReader {
public:
    /// A frame with over `max_points` is an error.
    FrameReader(const std::vector<std::filesystem::path>& inputs, std::size_t max_points,
                const ReadOptions& options = {});
    FrameReader(FrameReader&&) noexcept;
    FrameReader& operator=(FrameReader&&) noexcept;
    ~FrameReader();

    /// Those that the inputs stand for.
    [[nodiscard]] const std::vector<std::filesystem::path>& files() const;

    /// None at the end. After an error it goes on with the next file.
    std::optional<Frame> read();

private:
    struct Impl;
    std::unique_ptr<Impl> impl_;
};

}  // namespace pointcl::io
