#include "survey/job/monitor.hpp"

#include <algorithm>
#include <utility>

#include "core/fail.hpp"

namespace pointcl::survey {

Progress Monitor::progress() {
    return [this](std::string_view stage, double fraction) {
        const std::scoped_lock lock(mutex_);
        if (expected_ > 0) {
            stage = stage_;
            fraction = std::min(1.0, static_cast<double>(done_) / static_cast<double>(expected_));
        }
        if (!stopped_ && job_.progress) stopped_ = !job_.progress(stage, fraction);
        return !stopped_;
    };
}

io::Warn Monitor::warn() {
    return [this](const std::string& message) {
        const std::scoped_lock lock(mutex_);
        if (warnings_.insert(message).second && job_.warn) job_.warn(message);  // a file may be read twice
    };
}

void Monitor::expect(std::uint64_t work, const char* stage) {
    const std::scoped_lock lock(mutex_);
    stage_ = stage;
    expected_ = work;
    done_ = 0;
}

void Monitor::advance(std::uint64_t work) {
    std::unique_lock lock(mutex_);
    done_ += work;
    const char* stage = stage_;
    lock.unlock();
    report(progress(), stage, 0);
}

void Monitor::book(const StageTime& time) {
    const std::scoped_lock lock(mutex_);
    auto entry = std::ranges::find(timings_, time.stage, &StageTime::stage);
    if (entry == timings_.end()) entry = timings_.insert(entry, {time.stage});
    entry->seconds += time.seconds;
}

void Monitor::stop(const std::exception_ptr& cause) {
    const std::scoped_lock lock(mutex_);
    if (!stopped_) cause_ = cause;
    stopped_ = true;
}

void Monitor::supervise(const std::function<void()>& work) {
    try {
        work();
    } catch (...) {
        const std::scoped_lock lock(mutex_);
        stopped_ = false;
        if (cause_) std::rethrow_exception(std::exchange(cause_, {}));
        throw;
    }
}

Task::Task(Monitor& monitor, std::function<void()> work)
    : monitor_(monitor), future_(std::async(std::launch::async, [&monitor, work = std::move(work)] {
          try {
              work();
          } catch (...) {
              monitor.stop(std::current_exception());
              throw;
          }
      })) {}

Task::~Task() {
    if (future_.valid()) monitor_.stop({});
}

}  // namespace pointcl::survey
