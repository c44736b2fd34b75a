#include "offload/server/scheduler.hpp"

namespace pointcl::offload {

void Scheduler::put(std::uint64_t session, const Slice& slice, Slab slab) {
    const std::scoped_lock lock(mutex_);
    Jobs& jobs = of_session_[session];
    if (slice.index == 0) {
        Job job{{session, slice.frame, slice.grid}, tickets_++};
        if (!jobs.empty() && (jobs.back().work.is_first || !jobs.back().is_whole)) {
            // It keeps the place in the queue, or a client that sends often would never have its turn.
            if (jobs.back().work.is_first) job.ticket = jobs.back().ticket;
            jobs.pop_back();
            ++dropped_;
        }
        jobs.push_back(std::move(job));
    }
    if (jobs.empty() || jobs.back().is_whole || jobs.back().work.frame != slice.frame) return;
    jobs.back().work.slabs.push_back(std::move(slab));
    jobs.back().is_whole = slice.is_last();
    changed_.notify_one();
}

void Scheduler::abandon(std::uint64_t session, std::uint64_t frame) {
    const std::scoped_lock lock(mutex_);
    if (const auto found = of_session_.find(session); found != of_session_.end())
        std::erase_if(found->second, [&](const Job& job) { return job.work.frame == frame; });
    changed_.notify_one();
}

void Scheduler::remove(std::uint64_t session) {
    const std::scoped_lock lock(mutex_);
    const auto node = of_session_.extract(session);
    if (!node) return;
    dropped_ += node.mapped().size();
    left_.push_back(session);
    changed_.notify_one();
}

Scheduler::Jobs* Scheduler::next_ready() {
    Jobs* oldest = nullptr;
    for (auto& [session, jobs] : of_session_) {
        if (jobs.empty() || jobs.front().work.slabs.empty()) continue;
        if (!oldest || jobs.front().ticket < oldest->front().ticket) oldest = &jobs;
    }
    return oldest;
}

std::optional<Scheduler::Work> Scheduler::take(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, stop, [&] { return !left_.empty() || next_ready(); });
    if (stop.stop_requested()) return {};
    if (!left_.empty()) {
        Work parting{left_.back()};
        left_.pop_back();
        return parting;
    }
    Jobs& jobs = *next_ready();
    Job& job = jobs.front();
    Work work{job.work.session, job.work.frame, job.work.grid, std::exchange(job.work.is_first, false),
              std::exchange(job.work.slabs, {})};
    if (job.is_whole) jobs.erase(jobs.begin());
    return work;
}

std::uint64_t Scheduler::dropped() const {
    const std::scoped_lock lock(mutex_);
    return dropped_;
}

}  // namespace pointcl::offload
