#include "offload/client/line.hpp"

#include <cstring>

namespace pointcl::offload {

Line::Line(const ClientOptions& options)
    : endpoint_(Endpoint::parse(options.server)), address_(endpoint_.text()) {
    if (options.key.empty() != options.server_key.empty())
        fail(ErrorCode::invalid_argument,
             "stream: encryption needs both the client's key and the server's public key");
    if (!options.key.empty()) {
        keys_ = read_key_pair(options.key);
        const std::vector<std::string> keys = read_public_keys(options.server_key);
        if (keys.size() > 1) {
            fail(ErrorCode::invalid_data, "{}: it holds {} keys, and only the server's is needed",
                 options.server_key.string(), keys.size());
        }
        server_key_ = keys.front();
    }
    reopen();
}

void Line::end_monitoring() {
    // ZeroMQ's thread would wait for ever to report to a monitor that has closed.
    if (socket_) zmq_socket_monitor(socket_.handle(), nullptr, 0);
}

void Line::reopen() {
    end_monitoring();
    socket_ = make_socket(context_, zmq::socket_type::dealer, endpoint_);
    socket_.set(zmq::sockopt::immediate, true);
    if (!server_key_.empty()) {
        socket_.set(zmq::sockopt::curve_serverkey, server_key_);
        socket_.set(zmq::sockopt::curve_publickey, keys_.public_key);
        socket_.set(zmq::sockopt::curve_secretkey, keys_.secret_key);
    }
    const std::string name = fmt::format("inproc://monitor-{}", sockets_so_far_++);
    constexpr int events = ZMQ_EVENT_HANDSHAKE_SUCCEEDED | ZMQ_EVENT_DISCONNECTED |
                           ZMQ_EVENT_HANDSHAKE_FAILED_AUTH | ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL |
                           ZMQ_EVENT_HANDSHAKE_FAILED_NO_DETAIL;
    if (zmq_socket_monitor(socket_.handle(), name.c_str(), events) != 0) throw zmq::error_t();
    monitor_ = zmq::socket_t(context_, zmq::socket_type::pair);
    monitor_.set(zmq::sockopt::linger, 0);
    monitor_.set(zmq::sockopt::rcvhwm, 0);
    monitor_.connect(name);
    socket_.connect("tcp://" + address_);
}

bool Line::send(const std::string& message) {
    return socket_.send(zmq::buffer(message), zmq::send_flags::dontwait).has_value();
}

std::optional<std::string> Line::receive() {
    const std::vector<zmq::message_t> parts = take_message(socket_);
    return parts.empty() ? std::nullopt : std::optional(parts.front().to_string());
}

std::optional<Line::Event> Line::next_event() {
    const std::vector<zmq::message_t> parts = take_message(monitor_);
    if (parts.empty()) return {};
    std::uint16_t event = 0;
    std::memcpy(&event, parts.front().data(), sizeof event);
    using enum Event::Kind;
    if (event == ZMQ_EVENT_HANDSHAKE_SUCCEEDED) return Event{opened};
    if (event == ZMQ_EVENT_DISCONNECTED) return Event{closed};
    if (event == ZMQ_EVENT_HANDSHAKE_FAILED_AUTH)
        return Event{turned_away, "this client's key is not on its list"};
    return Event{turned_away, server_key_.empty()
                                  ? "the handshake failed; it may need keys, or be another program"
                                  : "the handshake failed; it may have another key, or none"};
}

}  // namespace pointcl::offload
