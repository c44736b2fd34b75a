#pragma once

#include <condition_variable>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <stop_token>
#include <vector>

#include "offload/codec/protocol.hpp"
#include "offload/detect/slab.hpp"

namespace pointcl::offload {

/// The server's queue. A client has at most two frames in it: the one being computed, and its newest. Of
/// those with slabs to compute, the one that has waited longest goes first.
class Scheduler {
public:
    /// What has arrived of a frame and is not yet computed.
    struct Work {
        std::uint64_t session = 0;
        std::uint64_t frame = 0;
        Grid grid;
        bool is_first = true;
        std::vector<Slab> slabs;  ///< None if the client has left.
    };

    void put(std::uint64_t session, const Slice& slice, Slab slab);
    /// Forgets a frame that cannot be finished.
    void abandon(std::uint64_t session, std::uint64_t frame);
    void remove(std::uint64_t session);

    /// Waits for work, and gives none once it is told to stop.
    std::optional<Work> take(const std::stop_token& stop);

    [[nodiscard]] std::uint64_t dropped() const;

private:
    struct Job {
        Work work;
        std::uint64_t ticket = 0;
        bool is_whole = false;
    };
    using Jobs = std::vector<Job>;

    Jobs* next_ready();

    mutable std::mutex mutex_;
    std::condition_variable_any changed_;
    std::map<std::uint64_t, Jobs> of_session_;
    std::vector<std::uint64_t> left_;
    std::uint64_t tickets_ = 0;
    std::uint64_t dropped_ = 0;
};

}  // namespace pointcl::offload
