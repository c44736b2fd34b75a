#include "survey/live/server.hpp"

#include <charconv>
#include <semaphore>

#include "core/fail.hpp"
#include "io/lower_case.hpp"
#include "survey/live/bounded_server.hpp"
#include "survey/page/scene.hpp"

namespace pointcl::survey::live {
namespace {

using httplib::Request;
using httplib::Response;
using Text = std::shared_ptr<const std::string>;

constexpr std::size_t most_body_bytes = 4 << 20;
constexpr std::size_t threads = 48, most_polls = 32;
constexpr std::chrono::seconds longest_poll{20};

/// From a provider, the library neither copies nor compresses it, which takes longer than sending.
void send(Response& response, const Text& text, const char* type) {
    response.set_content_provider(text->size(), type,
                                  [text](std::size_t offset, std::size_t size, httplib::DataSink& sink) {
                                      return sink.write(text->data() + offset, size);
                                  });
}

void refuse(Response& response, int status, const std::string& cause) {
    response.status = status;
    send(response, std::make_shared<std::string>(cause + "\n"), "text/plain; charset=utf-8");
}

void refuse_size(Response& response) {
    refuse(response, 413, fmt::format("the regions may take {} MiB at most", most_body_bytes >> 20));
}

std::optional<std::uint64_t> number_in(const std::string& text) {
    std::uint64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

}  // namespace

class Server::Impl {
public:
    Impl(const Gate& gate, int port, Board& board, RegionStore& regions)
        : gate_(gate), board_(board), regions_(regions) {
        route();
        bind(port);
        listener_ = std::thread([this] { http_.listen_after_bind(); });
    }

    ~Impl() {
        http_.hang_up();
        board_.close();
        listener_.join();
    }

    [[nodiscard]] std::string url() const { return gate_.url(port_); }

private:
    void route() {
        http_.new_task_queue = [] { return new httplib::ThreadPool(threads); };
        http_.set_tcp_nodelay(true);
        http_.set_default_headers({{"Cache-Control", "no-store"},
                                   {"X-Content-Type-Options", "nosniff"},
                                   {"X-Frame-Options", "DENY"},
                                   {"Cross-Origin-Resource-Policy", "same-origin"},
                                   {"Referrer-Policy", "same-origin"}});
        http_.set_pre_routing_handler([this](const Request& request, Response& response) {
            using enum httplib::Server::HandlerResponse;
            screen(request, response);
            return response.status > 0 ? Handled : Unhandled;
        });
        http_.Get("/", [this](const Request&, Response& response) {
            send(response, page_, "text/html; charset=utf-8");
        });
        http_.Get("/scene", [this](const Request&, Response& response) {
            send(response, board_.scene_json(), "application/json");
        });
        http_.Get("/state", [this](const Request& request, Response& response) { poll(request, response); });
        http_.Put("/regions", [this](const Request& request, Response& response,
                                     const httplib::ContentReader& read) { put(request, response, read); });
    }

    void bind(int port) {
        // The library's default lets two servers share a port.
        http_.set_socket_options([](socket_t socket) {
            const int yes = 1;
            ::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
        });
        errno = 0;
        port_ = port == 0                                ? http_.bind_to_any_port(gate_.host())
                : http_.bind_to_port(gate_.host(), port) ? port
                                                         : -1;
        if (port_ < 0) {
            fail(ErrorCode::io, "cannot listen on port {} of {}: {}", port, gate_.host(),
                 errno == EADDRINUSE ? "it is in use; name another port, or 0 for any"
                 : errno == EACCES   ? "this port needs privileges"
                                     : "it is not an address of this machine");
        }
        http_.deepen_backlog();
    }

    /// Refuses what is not to be answered, before any body is read.
    void screen(const Request& request, Response& response) const {
        const std::string host = request.get_header_value("Host");
        if (request.get_header_value_count("Host") != 1 || !gate_.allows_host(host))
            return refuse(response, 403, "this server does not answer to that host name");
        if (request.has_header("Origin") && request.get_header_value("Origin") != "http://" + host)
            return refuse(response, 403, "this server answers only its own page");
        const std::string authorization = request.get_header_value("Authorization");
        constexpr std::string_view bearer = "bearer ";
        if (!gate_.allows_token(io::lower_case(authorization).starts_with(bearer)
                                    ? authorization.substr(bearer.size())
                                : request.path == "/" ? request.get_param_value("token")
                                                      : "")) {
            response.set_header("WWW-Authenticate", "Bearer");
            return refuse(response, 401, "this needs the token: open the whole address that pointcl printed");
        }
        const bool is_put = request.path == "/regions";
        if (!is_put && request.path != "/" && request.path != "/state" && request.path != "/scene")
            return refuse(response, 404, "there is no such page");
        if (is_put ? request.method != "PUT" : request.method != "GET" && request.method != "HEAD") {
            response.set_header("Allow", is_put ? "PUT" : "GET, HEAD");
            return refuse(response, 405, "this page does not take that method");
        }
    }

    void poll(const Request& request, Response& response) {
        if (request.has_param("after")) {
            const std::optional<std::uint64_t> revision = number_in(request.get_param_value("after"));
            if (!revision) return refuse(response, 400, "after must be a revision");
            if (!polls_.try_acquire()) {
                response.set_header("Retry-After", "2");
                return refuse(response, 503, "too many pages are open");
            }
            board_.wait(*revision, longest_poll);
            polls_.release();
        }
        send(response, board_.state_json(), "application/json");
    }

    void put(const Request& request, Response& response, const httplib::ContentReader& read) {
        if (number_in(request.get_header_value("Content-Length")) > most_body_bytes)
            return refuse_size(response);
        const std::string type = io::lower_case(request.get_header_value("Content-Type"));
        if (!type.starts_with("application/json") && !type.starts_with("application/geo+json"))
            return refuse(response, 415, "the regions must come as application/json");
        if (!request.has_header("If-Match"))
            return refuse(response, 428, "If-Match must give the state's regions_revision");
        std::string body, revision = request.get_header_value("If-Match");
        std::erase(revision, '"');
        // The pieces come inflated.
        const bool is_whole = read([&](const char* bytes, std::size_t size) {
            return body.append(bytes, size).size() <= most_body_bytes;
        });
        if (body.size() > most_body_bytes) return refuse_size(response);
        if (!is_whole) return refuse(response, 400, "the body is cut short or damaged");
        try {
            const std::optional<std::string> saved = regions_.replace(body, revision);
            if (!saved) return refuse(response, 412, "the regions were changed meanwhile");
            response.set_header("ETag", '"' + *saved + '"');
            send(response, board_.state_json(), "application/json");
        } catch (const Error& error) {
            refuse(response, error.code() == ErrorCode::io ? 500 : 400, error.what());
        }
    }

    const Gate& gate_;
    Board& board_;
    RegionStore& regions_;
    const Text page_ = std::make_shared<std::string>(viewer_html());
    std::counting_semaphore<> polls_{most_polls};
    BoundedServer http_{most_body_bytes};
    int port_ = 0;
    std::thread listener_;
};

Server::Server(const Gate& gate, int port, Board& board, RegionStore& regions)
    : impl_(std::make_unique<Impl>(gate, port, board, regions)) {}

Server::~Server() = default;

std::string Server::url() const {
    return impl_->url();
}

}  // namespace pointcl::survey::live
