#pragma once

#include <set>
#include <string>

#include <pointcl/offload.hpp>

#include "offload/net/sockets.hpp"

namespace pointcl::offload {

/// Decides whom the server lets in, as ZeroMQ's authentication handler (ZAP, RFC 27).
class Doorman {
public:
    /// Reads the keys. Throws if an address other than loopback has none.
    Doorman(const ServerOptions& options, const Endpoint& endpoint);

    /// Before the server's socket binds.
    void guard(zmq::context_t& context, zmq::socket_t& server);
    [[nodiscard]] zmq::socket_ref socket() { return socket_; }
    /// Answers a waiting request, if there is one.
    void answer(const Log& log);

private:
    std::string secret_key_;
    std::set<std::string> allowed_;
    std::string last_refused_;
    zmq::socket_t socket_;
};

}  // namespace pointcl::offload
