#include "offload/server/reception.hpp"

#include "core/ip_address.hpp"
#include "offload/options.hpp"

namespace pointcl::offload {
namespace {

/// A client whose connection has closed is forgotten with the next heartbeat. This is for one that hangs.
constexpr auto longest_silence = std::chrono::seconds(20);
constexpr std::size_t most_logged_refusals = 3;

Endpoint endpoint_of(const ServerOptions& options) {
    require_within(options.port, 0, UINT16_MAX, "serve: the port");
    require_within(static_cast<double>(options.max_clients), 1, 1000, "serve: the number of clients");
    Endpoint endpoint{without_brackets(options.host), options.port};
    if (endpoint.host == "localhost") endpoint.host = "127.0.0.1";
    if (kind_of_address(endpoint.host) == AddressKind::none)
        fail(ErrorCode::invalid_argument, "serve: '{}' is no address such as 127.0.0.1 or 0.0.0.0",
             options.host);
    return endpoint;
}

}  // namespace

Reception::Reception(const ServerOptions& options, double voxel_size, Scheduler& scheduler)
    : voxel_size_(voxel_size),
      max_clients_(options.max_clients),
      log_(options.log ? options.log : [](const std::string&) {}),
      scheduler_(scheduler),
      endpoint_(endpoint_of(options)),
      doorman_(options, endpoint_),
      socket_(make_socket(context_, zmq::socket_type::router, endpoint_)) {
    socket_.set(zmq::sockopt::router_mandatory, true);
    doorman_.guard(context_, socket_);
    socket_.bind("tcp://" + endpoint_.text());
    address_ = Endpoint::parse(socket_.get(zmq::sockopt::last_endpoint)).text();
}

void Reception::run(const std::stop_token& stop) {
    const std::stop_callback wake(stop, [&] {
        const std::scoped_lock lock(mutex_);
        alarm_.ring();
    });
    while (true) {
        {
            const std::scoped_lock lock(mutex_);
            if (stop.stop_requested()) return;
            statistics_.clients = sessions_.size();
            alarm_.set(posted_.empty() ? next_greeting_ : Clock::now());
        }
        wait_for_any({socket_, doorman_.socket()}, alarm_);
        try {
            send_posted();
            doorman_.answer(log_);
            receive();
            if (Clock::now() >= next_greeting_) greet_all();
        } catch (const std::exception& error) {
            log_(fmt::format("a message was lost: {}", error.what()));
        }
    }
}

void Reception::receive() {
    const std::vector<zmq::message_t> parts = take_message(socket_);
    if (parts.size() < 2) return;
    const std::string peer = parts[0].to_string();
    std::uint64_t frame = no_frame;
    try {
        if (parts.size() > 2) fail(ErrorCode::invalid_data, "a message must have one part");
        const Request request = parse_request(parts[1].to_string_view());
        const auto* slice = std::get_if<Slice>(&request);
        if (slice) frame = slice->frame;
        Session& session = session_of(peer, parts[1]);
        if (slice) take_slice(peer, session, *slice);
    } catch (const Error& error) {
        send(peer, Refusal{frame, error.what()});
    } catch (const std::bad_alloc&) {
        send(peer, Refusal{frame, "the server is out of memory"});
    }
}

Reception::Session& Reception::session_of(const std::string& peer, const zmq::message_t& message) {
    if (!sessions_.contains(peer)) {
        if (sessions_.size() >= max_clients_)
            fail(ErrorCode::unsupported, "the server is full, with {} clients", max_clients_);
        const char* from = zmq_msg_gets(message.handle(), "Peer-Address");
        const Session& session = sessions_[peer] = {
            random_(), fmt::format("client {} at {}", ++sessions_so_far_, from ? from : "?")};
        log_(session.name + " has come");
        send(peer, Welcome{session.id, voxel_size_});
    }
    Session& session = sessions_[peer];
    session.last_heard = Clock::now();
    return session;
}

void Reception::take_slice(const std::string& peer, Session& session, const Slice& slice) {
    if (slice.grid.voxel_size != voxel_size_)
        fail(ErrorCode::invalid_data, "the slice has voxels of {} m, and the model of {} m",
             slice.grid.voxel_size, voxel_size_);
    std::optional<Slab> slab = session.assembly.take(slice, decoder_);
    if (!slab) return;
    scheduler_.put(session.id, slice, std::move(*slab));
    if (slice.is_last()) send(peer, Receipt{slice.frame});
}

void Reception::send(const std::string& peer, const Reply& reply) {
    const auto known = sessions_.find(peer);
    Session* session = known == sessions_.end() ? nullptr : &known->second;
    const auto* refusal = std::get_if<Refusal>(&reply);
    if (refusal && session) {
        scheduler_.abandon(session->id, refusal->frame);
        if (++session->refusals <= most_logged_refusals)
            log_(fmt::format("{} is refused: {}", session->name, refusal->reason));
    }
    {
        const std::scoped_lock lock(mutex_);
        statistics_.refused += refusal != nullptr;
        statistics_.answered += std::holds_alternative<Result>(reply);
    }
    // This fails if the client has gone, or reads nothing. With a new session it knows that it missed
    // something.
    const std::string message = message_of(reply);
    const bool is_sent =
        zmq_send(socket_.handle(), peer.data(), peer.size(), ZMQ_SNDMORE | ZMQ_DONTWAIT) >= 0 &&
        zmq_send(socket_.handle(), message.data(), message.size(), ZMQ_DONTWAIT) >= 0;
    if (session && !is_sent) session->is_gone = true;
}

void Reception::post(std::uint64_t session, Reply reply) {
    const std::scoped_lock lock(mutex_);
    posted_.emplace_back(session, std::move(reply));
    alarm_.ring();
}

void Reception::send_posted() {
    std::unique_lock lock(mutex_);
    const auto replies = std::exchange(posted_, {});
    lock.unlock();
    for (const auto& [id, reply] : replies) {
        for (const auto& [peer, session] : sessions_)
            if (session.id == id) send(peer, reply);
    }
}

void Reception::greet_all() {
    const auto now = Clock::now();
    next_greeting_ = now + heartbeat;
    for (const auto& [peer, session] : sessions_) send(peer, Welcome{session.id, voxel_size_});
    std::erase_if(sessions_, [&](const auto& entry) {
        const Session& session = entry.second;
        if (!session.is_gone && now - session.last_heard < longest_silence) return false;
        scheduler_.remove(session.id);
        log_(session.name + " has left");
        return true;
    });
}

ServerStatistics Reception::statistics() const {
    const std::scoped_lock lock(mutex_);
    ServerStatistics now = statistics_;
    now.dropped = scheduler_.dropped();
    return now;
}

}  // namespace pointcl::offload
