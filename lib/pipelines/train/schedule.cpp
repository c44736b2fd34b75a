#include "pipelines/train/schedule.hpp"

#include <numeric>

namespace pointcl::survey {
namespace {

constexpr std::uint64_t shuffling = 0, augmenting = 1;

}  // namespace

Schedule::Schedule(std::size_t samples, std::size_t epochs, std::size_t batch, float highest_rate,
                   std::uint64_t seed)
    : epochs_(epochs),
      steps_per_epoch_((samples - 1) / batch + 1),
      highest_rate_(highest_rate),
      random_(seed),
      order_(samples) {}

std::vector<std::size_t> Schedule::samples(std::size_t step) {
    if (const std::size_t epoch = step / steps_per_epoch_; epoch != shuffled_for_) {
        Random random = random_.fork(shuffling).fork(epoch);
        std::iota(order_.begin(), order_.end(), 0);
        for (std::size_t left = order_.size(); left > 1; --left) {
            const auto drawn = static_cast<std::size_t>(random.uniform() * static_cast<double>(left));
            std::swap(order_[left - 1], order_[drawn]);
        }
        shuffled_for_ = epoch;
    }
    const auto start_of = [&](std::size_t batch) {
        return order_.begin() + static_cast<std::ptrdiff_t>(batch * order_.size() / steps_per_epoch_);
    };
    return {start_of(step % steps_per_epoch_), start_of(step % steps_per_epoch_ + 1)};
}

std::uint64_t Schedule::seed(std::size_t step) const {
    return static_cast<std::uint64_t>(random_.fork(augmenting).fork(step).uniform() * 0x1p53);
}

float Schedule::learning_rate(std::size_t step) const {
    constexpr double warm_up = 0.05;
    const double done = (static_cast<double>(step) + 0.5) / static_cast<double>(steps());
    return highest_rate_ * static_cast<float>(std::min(done / warm_up, (1 - done) / (1 - warm_up)));
}

}  // namespace pointcl::survey
