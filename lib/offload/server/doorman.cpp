#include "offload/server/doorman.hpp"

#include "offload/net/keys.hpp"

namespace pointcl::offload {

Doorman::Doorman(const ServerOptions& options, const Endpoint& endpoint) {
    if (options.key.empty() && options.allow.empty() && endpoint.is_loopback()) return;
    if (options.key.empty() || options.allow.empty()) {
        fail(ErrorCode::invalid_argument,
             "serve: {} needs both the server's key and a list of allowed clients: see pointcl keys",
             endpoint.is_loopback() ? "encryption" : fmt::format("listening on {}", endpoint.host));
    }
    secret_key_ = read_key_pair(options.key).secret_key;
    for (const std::filesystem::path& file : options.allow)
        for (const std::string& key : read_public_keys(file)) allowed_.insert(key);
}

void Doorman::guard(zmq::context_t& context, zmq::socket_t& server) {
    socket_ = zmq::socket_t(context, zmq::socket_type::rep);
    socket_.set(zmq::sockopt::linger, 0);
    socket_.bind("inproc://zeromq.zap.01");
    if (secret_key_.empty()) return;
    server.set(zmq::sockopt::zap_domain, "pointcl");
    server.set(zmq::sockopt::curve_server, true);
    server.set(zmq::sockopt::curve_secretkey, secret_key_);
}

void Doorman::answer(const Log& log) {
    enum Part { version, request, domain, address, identity, mechanism, credentials, parts };
    const std::vector<zmq::message_t> asked = take_message(socket_);
    if (asked.empty()) return;
    std::array<char, 41> key{};
    if (asked.size() == parts && asked[mechanism].to_string_view() == "CURVE" &&
        asked[credentials].size() == 32)
        zmq_z85_encode(key.data(), asked[credentials].data<std::uint8_t>(), 32);
    const bool is_allowed = allowed_.contains(key.data());
    if (!is_allowed && std::exchange(last_refused_, key.data()) != key.data())
        log(fmt::format("{} is not let in: its key {} is not on the list", asked[address].to_string_view(),
                        key.data()));
    const std::array<std::string_view, 6> reply{"1.0", asked[request].to_string_view(),
                                                is_allowed ? "200" : "400"};
    for (const std::string_view& part : reply)
        socket_.send(zmq::buffer(part),
                     &part == &reply.back() ? zmq::send_flags::none : zmq::send_flags::sndmore);
}

}  // namespace pointcl::offload
