#include "offload/net/sockets.hpp"

#include <charconv>
#include <csignal>

#include <pointcl/offload.hpp>

#include "core/ip_address.hpp"
#include "offload/codec/protocol.hpp"

namespace pointcl::offload {

Endpoint Endpoint::parse(const std::string& address) {
    std::string_view rest = address;
    if (constexpr std::string_view scheme = "tcp://"; rest.starts_with(scheme))
        rest.remove_prefix(scheme.size());
    Endpoint endpoint{.port = default_port};
    bool is_valid = true;
    const std::size_t colon = rest.rfind(':');
    if (colon != rest.npos && !rest.ends_with(']') &&
        kind_of_address(std::string(rest)) == AddressKind::none) {
        const auto [end, error] =
            std::from_chars(rest.data() + colon + 1, rest.data() + rest.size(), endpoint.port);
        is_valid = error == std::errc() && end == rest.data() + rest.size() && endpoint.port > 0 &&
                   endpoint.port <= UINT16_MAX;
        rest = rest.substr(0, colon);
    }
    endpoint.host = without_brackets(rest);
    const auto is_of_a_name = [](unsigned char c) {
        return std::isalnum(c) || c == '.' || c == '-' || c == '_';
    };
    is_valid &= kind_of_address(endpoint.host) != AddressKind::none ||
                (!rest.empty() && std::ranges::all_of(rest, is_of_a_name));
    if (!is_valid)
        fail(ErrorCode::invalid_argument, "'{}' is no address such as 192.168.1.5:{}", address, default_port);
    return endpoint;
}

bool Endpoint::is_loopback() const {
    return kind_of_address(host) == AddressKind::loopback;
}

std::string Endpoint::text() const {
    return is_ipv6() ? fmt::format("[{}]:{}", host, port) : fmt::format("{}:{}", host, port);
}

zmq::socket_t make_socket(zmq::context_t& context, zmq::socket_type type, const Endpoint& endpoint) {
    zmq::socket_t socket(context, type);
    socket.set(zmq::sockopt::linger, 0);
    socket.set(zmq::sockopt::ipv6, endpoint.is_ipv6());
    socket.set(zmq::sockopt::maxmsgsize, static_cast<std::int64_t>(max_message_bytes));
    socket.set(zmq::sockopt::rcvhwm, 4);
    socket.set(zmq::sockopt::sndhwm, 4 * max_slices);
    return socket;
}

void wait_for_any(std::initializer_list<zmq::socket_ref> sockets, const Alarm& alarm) {
    std::vector<zmq::pollitem_t> items{{nullptr, alarm.descriptor(), ZMQ_POLLIN}};
    for (zmq::socket_ref socket : sockets) items.push_back({socket.handle(), 0, ZMQ_POLLIN});
    // Its failure is an interruption, such as that of a debugger, after which the caller just looks again.
    zmq_poll(items.data(), static_cast<int>(items.size()), -1);
}

std::vector<zmq::message_t> take_message(zmq::socket_t& socket) {
    constexpr std::size_t most_parts = 8;
    std::vector<zmq::message_t> parts;
    for (bool has_more = true; has_more;) {
        zmq::message_t part;
        if (!socket.recv(part, zmq::recv_flags::dontwait)) break;
        has_more = part.more();
        if (parts.size() < most_parts) parts.push_back(std::move(part));
    }
    return parts;
}

std::jthread start_thread(std::function<void(const std::stop_token&)> work) {
    return std::jthread([work = std::move(work)](const std::stop_token& stop) {
        sigset_t all;
        sigfillset(&all);
        pthread_sigmask(SIG_BLOCK, &all, nullptr);
        work(stop);
    });
}

}  // namespace pointcl::offload
