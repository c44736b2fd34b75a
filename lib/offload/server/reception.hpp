#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <random>
#include <string>
#include <vector>

#include "offload/server/assembly.hpp"
#include "offload/server/doorman.hpp"
#include "offload/server/scheduler.hpp"

namespace pointcl::offload {

/// The server's side of the network. Its thread decodes slices for the scheduler while others are computed.
class Reception {
public:
    /// Opens the port. No client gets an answer before `run`.
    Reception(const ServerOptions& options, double voxel_size, Scheduler& scheduler);

    void run(const std::stop_token& stop);

    /// These three are for any thread.
    void post(std::uint64_t session, Reply reply);
    [[nodiscard]] const std::string& address() const { return address_; }
    [[nodiscard]] ServerStatistics statistics() const;

private:
    struct Session {
        std::uint64_t id = 0;
        std::string name;
        Clock::time_point last_heard;
        Assembly assembly;
        std::size_t refusals = 0;
        bool is_gone = false;
    };

    void receive();
    Session& session_of(const std::string& peer, const zmq::message_t& message);
    void take_slice(const std::string& peer, Session& session, const Slice& slice);
    void send(const std::string& peer, const Reply& reply);
    void send_posted();
    void greet_all();

    double voxel_size_;
    std::size_t max_clients_;
    Log log_;
    Scheduler& scheduler_;
    Endpoint endpoint_;
    zmq::context_t context_;
    Doorman doorman_;
    zmq::socket_t socket_;
    std::string address_;

    Decoder decoder_;
    std::map<std::string, Session> sessions_;  ///< By ZeroMQ's name for the connection.
    std::mt19937_64 random_{std::random_device{}()};
    std::uint64_t sessions_so_far_ = 0;
    Clock::time_point next_greeting_;

    mutable std::mutex mutex_;
    Alarm alarm_;
    std::vector<std::pair<std::uint64_t, Reply>> posted_;
    ServerStatistics statistics_;
};

}  // namespace pointcl::offload
