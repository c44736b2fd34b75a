#pragma once

#include <httplib.h>

#include <set>

namespace pointcl::survey::live {

/// cpp-httplib by itself reads heads and chunks of any size, for any time. This server bounds the bytes and
/// the time of a request, and takes one on each connection, so that no idle browser holds a thread.
class BoundedServer : public httplib::Server {
public:
    explicit BoundedServer(std::size_t body_bytes) : body_bytes_(body_bytes) {}

    /// The library lets only five connections wait.
    void deepen_backlog() { ::listen(svr_sock_, SOMAXCONN); }

    /// Stops listening, and cuts the connections that are open.
    void hang_up() {
        const std::scoped_lock lock(mutex_);
        if (const socket_t listener = svr_sock_.exchange(INVALID_SOCKET); listener != INVALID_SOCKET) {
            ::shutdown(listener, SHUT_RDWR);
            ::close(listener);
        }
        for (const socket_t socket : open_) ::shutdown(socket, SHUT_RDWR);
    }

private:
    using Clock = std::chrono::steady_clock;

    class Rationed : public httplib::Stream {
    public:
        explicit Rationed(Stream& inner) : inner_(inner) {}

        void allow(std::size_t bytes, int seconds) {
            bytes_ = bytes;
            end_ = Clock::now() + std::chrono::seconds(seconds);
        }

        ssize_t read(char* bytes, std::size_t size) override {
            if (bytes_ == 0 || Clock::now() > end_) return -1;
            const ssize_t count = inner_.read(bytes, std::min(size, bytes_));
            bytes_ -= std::max<ssize_t>(count, 0);
            return count;
        }

        ssize_t write(const char* bytes, std::size_t size) override { return inner_.write(bytes, size); }
        [[nodiscard]] bool is_readable() const override { return inner_.is_readable(); }
        [[nodiscard]] bool is_writable() const override { return inner_.is_writable(); }
        [[nodiscard]] socket_t socket() const override { return inner_.socket(); }
        void get_remote_ip_and_port(std::string& ip, int& port) const override {
            inner_.get_remote_ip_and_port(ip, port);
        }
        void get_local_ip_and_port(std::string& ip, int& port) const override {
            inner_.get_local_ip_and_port(ip, port);
        }

    private:
        Stream& inner_;
        std::size_t bytes_ = 0;
        Clock::time_point end_;
    };

    bool process_and_close_socket(socket_t socket) override {
        std::unique_lock lock(mutex_);
        if (svr_sock_ != INVALID_SOCKET) {
            open_.insert(socket);
            lock.unlock();
            httplib::detail::process_client_socket(socket, read_timeout_sec_, 0, write_timeout_sec_, 0,
                                                   [&](httplib::Stream& stream) { return serve(stream); });
            lock.lock();
            open_.erase(socket);
        }
        return ::close(socket) == 0;
    }

    bool serve(httplib::Stream& stream) {
        constexpr std::size_t head_bytes = 64 << 10;
        Rationed rationed(stream);
        rationed.allow(head_bytes, 10);
        bool closed = false;
        const bool served = process_request(rationed, true, closed, [&](httplib::Request& request) {
            request.ranges.clear();               // the library does not check them against the content
            rationed.allow(2 * body_bytes_, 60);  // with room for the framing of chunks
        });
        // To close on a refused body that is still coming would reset the connection, and lose the answer.
        ::shutdown(stream.socket(), SHUT_WR);
        rationed.allow(4 * body_bytes_, 2);
        for (std::array<char, 16384> unread; rationed.read(unread.data(), unread.size()) > 0;) {
        }
        return served;
    }

    std::size_t body_bytes_;
    std::mutex mutex_;
    std::set<socket_t> open_;
};

}  // namespace pointcl::survey::live
