#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "survey/simulate/random.hpp"

namespace pointcl::survey {

/// What each step of a training does. It follows from the step's number alone, so a run can start anywhere.
class Schedule {
public:
    Schedule(std::size_t samples, std::size_t epochs, std::size_t batch, float highest_rate,
             std::uint64_t seed);

    [[nodiscard]] std::size_t steps() const { return epochs_ * steps_per_epoch_; }
    [[nodiscard]] std::size_t steps_per_epoch() const { return steps_per_epoch_; }

    /// An epoch's batches differ by one sample at most, since a tiny last one would upset the batch norms.
    [[nodiscard]] std::vector<std::size_t> samples(std::size_t step);
    [[nodiscard]] std::uint64_t seed(std::size_t step) const;
    [[nodiscard]] float learning_rate(std::size_t step) const;

private:
    std::size_t epochs_;
    std::size_t steps_per_epoch_;
    float highest_rate_;
    Random random_;
    std::vector<std::size_t> order_;
    std::size_t shuffled_for_ = SIZE_MAX;  ///< An epoch.
};

}  // namespace pointcl::survey
