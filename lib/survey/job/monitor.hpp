#pragma once

#include <atomic>
#include <chrono>
#include <future>
#include <mutex>
#include <set>

#include <pointcl/survey.hpp>

namespace pointcl::survey {

/// A job's progress, warnings, timings and first error, for all its threads.
class Monitor {
public:
    explicit Monitor(const Job& job) : job_(job) {}

    /// For readers, writers and contexts. It cancels them when the job stops.
    [[nodiscard]] Progress progress();
    [[nodiscard]] io::Warn warn();

    /// From now on progress is the share of `work` that `advance` has counted, under this stage's name.
    /// With 0, readers, writers and contexts report their own.
    void expect(std::uint64_t work, const char* stage = "tiles");
    /// Throws if the job has stopped.
    void advance(std::uint64_t work = 0);

    template <class Work>
    auto timed(const char* stage, const Work& work) {
        const Stopwatch stopwatch{*this, stage};
        return work();
    }
    void book(const StageTime& time);
    [[nodiscard]] const std::vector<StageTime>& timings() const { return timings_; }

    /// Stops the other threads. The first cause is kept.
    void stop(const std::exception_ptr& cause);
    /// Runs `work`, and throws what stopped it first on any thread. The job can then go on.
    void supervise(const std::function<void()>& work);

private:
    using Clock = std::chrono::steady_clock;

    struct Stopwatch {
        Monitor& monitor;
        const char* stage;
        Clock::time_point start = Clock::now();
        ~Stopwatch() { monitor.book({stage, std::chrono::duration<double>(Clock::now() - start).count()}); }
    };

    const Job& job_;
    std::mutex mutex_;
    std::set<std::string> warnings_;
    std::vector<StageTime> timings_;
    const char* stage_ = "tiles";
    std::uint64_t expected_ = 0;
    std::uint64_t done_ = 0;
    bool stopped_ = false;
    std::exception_ptr cause_;
};

/// Work on a thread of its own. If it throws, or is dropped unfinished, the job stops.
class Task {
public:
    Task(Monitor& monitor, std::function<void()> work);
    Task(const Task&) = delete;
    Task& operator=(const Task&) = delete;
    ~Task();

    void wait() { future_.get(); }

private:
    Monitor& monitor_;
    std::future<void> future_;
};

}  // namespace pointcl::survey
