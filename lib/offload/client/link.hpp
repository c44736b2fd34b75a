#pragma once

#include <algorithm>
#include <deque>
#include <optional>
#include <string>

#include "offload/net/alarm.hpp"

namespace pointcl::offload {

/// One way of an emulated link. A message takes its turn at the link's rate, and then travels for the delay.
class Link {
public:
    /// A rate of 0 has no limit.
    Link(double megabits, double delay)
        : byte_seconds_(megabits > 0 ? 8e-6 / megabits : 0), delay_(duration_of(delay)) {}

    void put(std::string message, Clock::time_point now) {
        free_from_ =
            std::max(free_from_, now) + duration_of(byte_seconds_ * static_cast<double>(message.size()));
        travelling_.emplace_back(free_from_ + delay_, std::move(message));
    }

    /// The next message, if it has arrived.
    std::optional<std::string> take(Clock::time_point now) {
        if (next_arrival() > now) return {};
        std::string message = std::move(travelling_.front().second);
        travelling_.pop_front();
        return message;
    }

    [[nodiscard]] Clock::time_point next_arrival() const {
        return travelling_.empty() ? Clock::time_point::max() : travelling_.front().first;
    }
    [[nodiscard]] std::size_t size() const { return travelling_.size(); }

    void clear() {
        travelling_.clear();
        free_from_ = {};
    }

private:
    double byte_seconds_;
    Clock::duration delay_;
    Clock::time_point free_from_;
    std::deque<std::pair<Clock::time_point, std::string>> travelling_;
};

}  // namespace pointcl::offload
