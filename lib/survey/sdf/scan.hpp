#pragma once

#include <random>

#include "survey/job/run.hpp"

namespace pointcl::survey {

/// A job's one input, in batches. The files that are written must know its count and box first, so it is read
/// through once, and again unless it fits in memory.
class Scan {
public:
    /// Sets the run's units. It holds up to `room` bytes, and leaves each point of a batch `work_bytes`.
    Scan(Run& run, std::size_t room, std::size_t work_bytes);

    [[nodiscard]] Input& input() const { return input_; }

    /// Points that are picked evenly from all, if the job draws a picture.
    [[nodiscard]] PointView sample() const { return PointView(sample_); }

    /// Calls `use` at least once, and gives the batches away.
    void for_each(const std::function<void(Cloud&)>& use);

private:
    void pick_sample(const PointView& points);

    Run& run_;
    Input& input_;
    std::size_t batch_rows_ = 1;
    std::vector<Cloud> held_;
    std::vector<Vector3> sample_;
    std::mt19937_64 random_;
};

}  // namespace pointcl::survey
