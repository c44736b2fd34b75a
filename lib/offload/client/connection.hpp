#pragma once

#include <condition_variable>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "offload/client/line.hpp"
#include "offload/client/link.hpp"
#include "offload/codec/protocol.hpp"

namespace pointcl::offload {

/// A client's side of the protocol, on a thread of its own. One frame is on its way at a time. The newest of
/// those that follow waits for the server's receipt.
class Connection {
public:
    struct Status {
        double voxel_size = 0;  ///< 0 until a server has been heard.
        bool is_connected = false;
        bool is_busy = false;  ///< A frame is on its way.
        bool is_stale = true;
        bool lacks_answer = true;      ///< None will come for the last frame.
        std::optional<Result> result;  ///< A new one.
        double latency = 0;
        std::vector<std::uint64_t> awaited;  ///< The frames that may yet get a result.
    };

    explicit Connection(const ClientOptions& options);

    Status take_status();
    /// Its slices follow. They are dropped if the connection is lost.
    void begin_frame(std::uint64_t frame, Clock::time_point taken);
    void send(std::uint64_t frame, std::string slice);
    void give_up(std::uint64_t frame, const std::string& cause);

    bool wait(double seconds);
    [[nodiscard]] ClientStatistics statistics() const;

private:
    void run(const std::stop_token& stop);
    /// Does what is due, and says when more will be.
    Clock::time_point attend();
    void watch_line(Clock::time_point now);
    void hear(const std::string& message);
    void on(const Welcome& welcome);
    void on(const Receipt& receipt);
    void on(Result& result);
    void on(const Refusal& refusal);
    void transmit(std::string slice);
    void forget_frames();
    void lose(const std::string& cause);
    /// Repeats nothing that it has just said.
    void say(const std::string& message);

    Log log_;
    Clock::duration timeout_;
    Line line_;

    mutable std::mutex mutex_;
    std::condition_variable changed_;
    Alarm alarm_;
    Link up_;
    Link down_;
    Status status_;
    std::optional<std::uint64_t> session_;
    Clock::time_point last_heard_ = Clock::now();
    Clock::time_point next_hello_;
    std::optional<std::uint64_t> travelling_;
    std::optional<std::uint64_t> waiting_;
    std::vector<std::string> waiting_slices_;
    std::map<std::uint64_t, Clock::time_point> unanswered_;
    ClientStatistics statistics_;
    std::string last_said_;
    std::vector<std::string> unsaid_;

    std::jthread thread_;
};

}  // namespace pointcl::offload
