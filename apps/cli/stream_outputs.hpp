#pragma once

#include <optional>
#include <vector>

#include <pointcl/replay.hpp>

#include "run.hpp"

namespace cli {

/// One frame of `stream`, and what became of it.
struct StreamedFrame {
    const Path& file;
    pointcl::PointView points;  ///< In metres.
    double seconds = 0;         ///< From the first frame.
    pointcl::offload::FrameResult result;
    const std::vector<pointcl::Detection>* truth = nullptr;
    std::optional<double> mean_iou;
};

/// The files that `stream` writes as it goes.
class StreamOutputs {
public:
    /// Refuses what it cannot write.
    StreamOutputs(Run& run, const std::vector<Path>& inputs);

    /// False once standard output takes no more.
    bool add(const StreamedFrame& frame);
    void commit();

private:
    Run& run_;
    bool prints_lines_ = false;
    std::vector<pointcl::io::OutputFile> line_files_;
    std::vector<pointcl::survey::Replay> replays_;
    std::optional<double> latency_;  ///< Of the newest answer.
};

}  // namespace cli
