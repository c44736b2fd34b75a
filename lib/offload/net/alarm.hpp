#pragma once

#include <sys/timerfd.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <system_error>

#include "core/fail.hpp"

namespace pointcl::offload {

using Clock = std::chrono::steady_clock;

inline Clock::duration duration_of(double seconds) {
    return std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
}

inline double seconds_since(Clock::time_point start) {
    return std::chrono::duration<double>(Clock::now() - start).count();
}

/// Wakes a thread that polls its descriptor, at a time that any thread may set. A poll's own timeout counts
/// in milliseconds, which is too coarse for a link.
class Alarm {
public:
    Alarm() : descriptor_(::timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC)) {
        if (descriptor_ < 0)
            fail(ErrorCode::io, "cannot make a timer: {}", std::generic_category().message(errno));
    }
    Alarm(const Alarm&) = delete;
    Alarm& operator=(const Alarm&) = delete;
    ~Alarm() { ::close(descriptor_); }

    /// It rings from then until it is set again.
    void set(Clock::time_point time) const {
        const auto wait = std::max<std::int64_t>(std::chrono::nanoseconds(time - Clock::now()).count(), 1);
        const itimerspec once{.it_value = {wait / std::nano::den, wait % std::nano::den}};
        ::timerfd_settime(descriptor_, 0, &once, nullptr);
    }
    void ring() const { set(Clock::now()); }

    [[nodiscard]] int descriptor() const { return descriptor_; }

private:
    int descriptor_;
};

}  // namespace pointcl::offload
