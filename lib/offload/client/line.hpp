#pragma once

#include <optional>
#include <string>

#include <pointcl/offload.hpp>

#include "offload/net/keys.hpp"
#include "offload/net/sockets.hpp"

namespace pointcl::offload {

/// A client's socket, which never blocks.
class Line {
public:
    struct Event {
        enum class Kind { opened, closed, turned_away };
        Kind kind;
        std::string cause;
    };

    /// Reads the keys, and starts to connect.
    explicit Line(const ClientOptions& options);
    Line(const Line&) = delete;
    Line& operator=(const Line&) = delete;
    ~Line() { end_monitoring(); }

    [[nodiscard]] const std::string& address() const { return address_; }

    /// Starts over with a new socket. ZeroMQ reconnects by itself, but not after every kind of failure, and
    /// not while a dead connection looks open.
    void reopen();

    /// False if there is no connection.
    bool send(const std::string& message);
    std::optional<std::string> receive();
    std::optional<Event> next_event();
    void wait(const Alarm& alarm) { wait_for_any({socket_, monitor_}, alarm); }

private:
    void end_monitoring();

    Endpoint endpoint_;
    std::string address_;
    KeyPair keys_;
    std::string server_key_;
    std::uint64_t sockets_so_far_ = 0;
    zmq::context_t context_;
    zmq::socket_t monitor_;
    zmq::socket_t socket_;
};

}  // namespace pointcl::offload
