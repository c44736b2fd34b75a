#pragma once

#include <array>
#include <deque>
#include <numeric>
#include <string>
#include <vector>

#include <pointcl/simulate.hpp>

#include "offload/codec/encoder.hpp"

namespace pointcl::test {

inline constexpr double voxel_size = 0.2;
inline constexpr Vector3 far_origin{512'345.6, 5'432'109.8, 321.4};

inline const survey::Drive drive({.seed = 4242});

/// The first frames of the drive, which the tests share.
inline const Cloud& drive_frame(std::size_t index) {
    static std::deque<Cloud> frames;
    while (frames.size() <= index) frames.push_back(drive.frame(frames.size()));
    return frames[index];
}

inline Cloud moved(Cloud cloud, const Pose& pose) {
    for (std::size_t row = 0; row < cloud.size(); ++row)
        std::ranges::copy(pose.apply(cloud.points()[row]), &cloud.xyz[3 * row]);
    return cloud;
}

inline offload::Frame frame_of(const Cloud& cloud) {
    offload::Frame frame;
    frame.assign(cloud.points(), voxel_size);
    return frame;
}

inline std::vector<std::string> encoded(const offload::Frame& frame, const offload::Encoding& encoding,
                                        std::uint64_t number = 7) {
    std::vector<std::string> messages;
    offload::Encoder().encode(frame, number, encoding,
                              [&](std::string message) { messages.push_back(std::move(message)); });
    return messages;
}

inline double mean_of(const std::vector<double>& values) {
    return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

}  // namespace pointcl::test
