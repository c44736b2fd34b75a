#include "offload/client/connection.hpp"

namespace pointcl::offload {
namespace {

constexpr auto knock = std::chrono::milliseconds(20);
constexpr auto least_time_to_connect = std::chrono::seconds(3);
constexpr std::size_t most_unanswered = 64;
constexpr std::size_t most_replies_on_link = 256;

}  // namespace

Connection::Connection(const ClientOptions& options)
    : log_(options.log),
      timeout_(duration_of(options.timeout)),
      line_(options),
      up_(options.link_rate, options.link_delay),
      down_(options.link_rate, options.link_delay),
      thread_(start_thread([this](const std::stop_token& stop) { run(stop); })) {}

Connection::Status Connection::take_status() {
    const std::scoped_lock lock(mutex_);
    Status status = status_;
    status_.result.reset();
    status.is_busy = travelling_.has_value();
    status.is_stale |= !unanswered_.empty() && Clock::now() - unanswered_.begin()->second > timeout_;
    for (const auto& [frame, taken] : unanswered_) status.awaited.push_back(frame);
    return status;
}

void Connection::begin_frame(std::uint64_t frame, Clock::time_point taken) {
    const std::scoped_lock lock(mutex_);
    if (!status_.is_connected) return;
    status_.lacks_answer = false;
    if (waiting_) unanswered_.erase(*waiting_);
    if (unanswered_.size() == most_unanswered) unanswered_.erase(std::next(unanswered_.begin()));
    unanswered_[frame] = taken;
    waiting_slices_.clear();
    statistics_.sent += !travelling_;
    (travelling_ ? waiting_ : travelling_) = frame;
}

void Connection::send(std::uint64_t frame, std::string slice) {
    const std::scoped_lock lock(mutex_);
    if (frame == waiting_) {
        waiting_slices_.push_back(std::move(slice));
    } else if (frame == travelling_) {
        transmit(std::move(slice));
        alarm_.ring();
    }
}

void Connection::transmit(std::string slice) {
    statistics_.bytes += slice.size();
    up_.put(std::move(slice), Clock::now());
}

void Connection::give_up(std::uint64_t frame, const std::string& cause) {
    const std::scoped_lock lock(mutex_);
    say("a frame cannot be sent: " + cause);
    status_.is_stale = status_.lacks_answer = true;
    unanswered_.erase(frame);
    if (frame == waiting_) waiting_.reset();
    if (frame == travelling_) travelling_.reset();
}

bool Connection::wait(double seconds) {
    constexpr double for_ever = 1e9;
    std::unique_lock lock(mutex_);
    return changed_.wait_for(lock, duration_of(seconds > 0 ? std::min(seconds, for_ever) : 0),
                             [&] { return status_.is_connected && unanswered_.empty(); });
}

ClientStatistics Connection::statistics() const {
    const std::scoped_lock lock(mutex_);
    return statistics_;
}

void Connection::run(const std::stop_token& stop) {
    const std::stop_callback wake(stop, [&] {
        const std::scoped_lock lock(mutex_);
        alarm_.ring();
    });
    while (true) {
        std::unique_lock lock(mutex_);
        if (stop.stop_requested()) return;
        try {
            alarm_.set(attend());
        } catch (const std::exception& error) {
            lose(error.what());
            alarm_.set(Clock::now() + heartbeat);
        }
        const std::vector<std::string> lines = std::exchange(unsaid_, {});
        lock.unlock();
        for (const std::string& line : lines)
            if (log_) log_(line);
        changed_.notify_all();
        line_.wait(alarm_);
    }
}

Clock::time_point Connection::attend() {
    const auto now = Clock::now();
    if (std::optional<std::string> message = line_.receive()) {
        last_heard_ = now;
        down_.put(std::move(*message), now);
        if (down_.size() > most_replies_on_link) lose("it sends more than the link carries");
    }
    while (const std::optional<std::string> message = down_.take(now)) hear(*message);
    watch_line(now);
    // A heartbeat skips the emulated link, where a slow rate would only make them pile up.
    if (now >= next_hello_)
        next_hello_ = now + (line_.send(message_of(Request{Hello{}})) ? heartbeat : knock);
    while (const std::optional<std::string> message = up_.take(Clock::now()))
        if (!line_.send(*message)) lose("the connection has closed");
    return std::min({next_hello_, up_.next_arrival(), down_.next_arrival()});
}

void Connection::watch_line(Clock::time_point now) {
    while (const std::optional<Line::Event> event = line_.next_event()) {
        using enum Line::Event::Kind;
        if (event->kind == opened) next_hello_ = now;
        if (event->kind == closed) lose("the connection has closed");
        if (event->kind == turned_away)
            say(fmt::format("cannot connect to {}: {}", line_.address(), event->cause));
    }
    if (now - last_heard_ > timeout_) lose("it is silent");
    if (now - last_heard_ > timeout_ + least_time_to_connect) {
        last_heard_ = now;
        line_.reopen();
    }
}

void Connection::hear(const std::string& message) {
    try {
        Reply reply = parse_reply(message);
        std::visit([&](auto& parsed) { on(parsed); }, reply);
    } catch (const Error& error) {
        lose(error.what());
        say(fmt::format("cannot understand {}: {}", line_.address(), error.what()));
    }
}

void Connection::on(const Welcome& welcome) {
    if (!status_.is_connected && session_) say(fmt::format("the server at {} is back", line_.address()));
    if (std::exchange(session_, welcome.session) != welcome.session) forget_frames();
    status_.is_connected = true;
    status_.voxel_size = welcome.voxel_size;
}

void Connection::on(const Receipt& receipt) {
    if (receipt.frame != travelling_) return;
    travelling_ = std::exchange(waiting_, {});
    if (!travelling_) return;
    ++statistics_.sent;
    for (std::string& slice : std::exchange(waiting_slices_, {})) transmit(std::move(slice));
}

void Connection::on(Result& result) {
    const auto asked = unanswered_.find(result.frame);
    if (asked == unanswered_.end()) return;
    status_.latency = seconds_since(asked->second);
    statistics_.mean_latency +=
        (status_.latency - statistics_.mean_latency) / static_cast<double>(++statistics_.answered);
    unanswered_.erase(unanswered_.begin(), std::next(asked));
    status_.result = std::move(result);
    status_.is_stale = false;
}

void Connection::on(const Refusal& refusal) {
    say(fmt::format("the server at {} refuses: {}", line_.address(), refusal.reason));
    if (refusal.frame == no_frame) return forget_frames();
    on(Receipt{refusal.frame});
    unanswered_.erase(unanswered_.begin(), unanswered_.upper_bound(refusal.frame));
    status_.is_stale = status_.lacks_answer = true;
}

void Connection::forget_frames() {
    up_.clear();
    travelling_.reset();
    waiting_.reset();
    waiting_slices_.clear();
    unanswered_.clear();
    status_.is_stale = status_.lacks_answer = true;
}

void Connection::lose(const std::string& cause) {
    if (!std::exchange(status_.is_connected, false)) return;
    say(fmt::format("lost the server at {}: {}", line_.address(), cause));
    forget_frames();
    down_.clear();
}

void Connection::say(const std::string& message) {
    if (std::exchange(last_said_, message) != message) unsaid_.push_back(message);
}

}  // namespace pointcl::offload
