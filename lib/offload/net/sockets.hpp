#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include <zmq.hpp>

#include "offload/net/alarm.hpp"

/// What both ends do with ZeroMQ.
namespace pointcl::offload {

/// Each end speaks this often, so that the other knows it is there.
inline constexpr auto heartbeat = std::chrono::milliseconds(250);

struct Endpoint {
    std::string host;
    int port = 0;

    /// From HOST, HOST:PORT or [IPV6]:PORT, with or without tcp://.
    static Endpoint parse(const std::string& address);

    [[nodiscard]] bool is_loopback() const;
    [[nodiscard]] bool is_ipv6() const { return host.find(':') != std::string::npos; }
    [[nodiscard]] std::string text() const;
};

/// With bounded queues and messages. What is unsent when it closes is dropped.
zmq::socket_t make_socket(zmq::context_t& context, zmq::socket_type type, const Endpoint& endpoint);

/// Until a socket has a message, or the alarm rings.
void wait_for_any(std::initializer_list<zmq::socket_ref> sockets, const Alarm& alarm);

/// The first few parts of the next message, or none if none is waiting.
std::vector<zmq::message_t> take_message(zmq::socket_t& socket);

/// Starts a thread that no signal interrupts, which ZeroMQ would report as an error of any call.
std::jthread start_thread(std::function<void(const std::stop_token&)> work);

}  // namespace pointcl::offload
