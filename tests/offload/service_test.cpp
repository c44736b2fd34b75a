#include <atomic>
#include <cmath>
#include <future>
#include <thread>

#include "offload/frames.hpp"
#include "offload/net/sockets.hpp"
#include "support/contexts.hpp"
#include "support/errors.hpp"

namespace pointcl::test {
namespace {

using namespace offload;

/// No test waits this long unless it fails.
constexpr double patience = 60;

Server serve(const ServerOptions& options = {.port = 0}) {
    return {shared_context(), street_model(), options};
}

Client connect(const Server& server, ClientOptions options = {}) {
    options.server = server.address();
    options.timeout = patience;
    Client client(options);
    REQUIRE(client.wait(patience));
    return client;
}

/// Pushes a frame once all earlier ones are answered.
FrameResult step(Client& client, std::size_t frame) {
    REQUIRE(client.wait(patience));
    return client.push(drive_frame(frame).points());
}

std::vector<Detection> truth_of(std::size_t frame) {
    return Detector(shared_context(), street_model()).detect(drive_frame(frame).points());
}

template <class Condition>
bool comes_true(const Condition& condition) {
    for (const auto start = Clock::now(); !condition();
         std::this_thread::sleep_for(std::chrono::milliseconds(5)))
        if (seconds_since(start) > patience) return false;
    return true;
}

TEST_CASE("each technique has its switch") {
    const Server server = serve();
    const auto third = [&](const ClientOptions& options) {
        Client client = connect(server, options);
        const FrameResult first = step(client, 0);
        CHECK((first.stale && first.boxes.empty() && !first.source_frame && first.bytes > 0));
        const std::size_t bytes = step(client, 1).bytes;
        FrameResult result = step(client, 2);
        CHECK((!result.stale && result.source_frame == 1 && result.answer->frame == 1));
        CHECK(client.statistics().bytes == first.bytes + bytes + result.bytes);
        return result;
    };
    const FrameResult full = third({}), all_fine = third({.roi = false}), whole = third({.slices = 1}),
                      still = third({.tracking = false});
    CHECK(full.answer->boxes == whole.answer->boxes);
    CHECK(full.bytes < all_fine.bytes / 2);
    for (const FrameResult& result : {full, all_fine})
        CHECK(mean_of(overlaps(result.answer->boxes, truth_of(1))) > 0.88);
    CHECK(still.boxes == still.answer->boxes);
    CHECK(mean_of(overlaps(full.boxes, truth_of(2))) > 1.5 * mean_of(overlaps(still.boxes, truth_of(2))));
}

TEST_CASE("a scene at rest is sent once, unless offloading is not adaptive") {
    const Server server = serve();
    for (const bool adaptive : {true, false}) {
        Client client = connect(server, {.adaptive = adaptive});
        for (int i = 0; i < 4; ++i) CHECK((step(client, 0).bytes > 0) == (i == 0 || !adaptive));
        const FrameResult moved_on = step(client, 1);
        CHECK((moved_on.bytes > 0 && !moved_on.stale));
    }
}

TEST_CASE("what comes into a still scene is sent again at the fine step") {
    const Server server = serve();
    Client client = connect(server);
    client.push(PointView());
    std::vector<FrameResult> results(8);
    for (FrameResult& result : results) result = step(client, 0);
    CHECK(results[1].bytes > results[0].bytes);
    CHECK(results.back().bytes == 0);
    CHECK(mean_of(overlaps(results.back().boxes, truth_of(0))) > 0.88);
}

TEST_CASE("boxes go when the scanner goes blind or elsewhere, also in a map's coordinates") {
    const Server server = serve();
    for (const Cloud& blind : {Cloud{}, Cloud{.xyz = {1, 2, 3}}}) {
        Client client = connect(server);
        client.push(moved(drive_frame(0), {.translation = far_origin}).points());
        REQUIRE(client.wait(patience));
        CHECK_FALSE(client.push(blind.points()).boxes.empty());
        REQUIRE(client.wait(patience));
        const FrameResult result = client.push(blind.points());
        CHECK((result.source_frame == 1 && result.boxes.empty()));
    }
}

TEST_CASE("an answer counts however many frames have passed it") {
    const Server server = serve();
    Client client = connect(server, {.adaptive = false, .link_delay = 0.5});
    const Cloud& frame = drive_frame(0);
    client.push(frame.points());
    FrameResult result;
    CHECK(comes_true([&] { return (result = client.push(frame.points())).answer.has_value(); }));
    CHECK(mean_of(overlaps(result.boxes, truth_of(0))) > 0.88);
}

TEST_CASE("nothing queues behind a frame that is on its way, but the newest") {
    const Server server = serve();
    drive_frame(4);
    for (const bool adaptive : {true, false}) {
        // Its first frame would take over a minute.
        Client client = connect(server, {.adaptive = adaptive, .link_rate = 0.01});
        const std::size_t first = client.push(drive_frame(0).points()).bytes;
        for (std::size_t frame = 1; frame < 5; ++frame)
            CHECK((client.push(drive_frame(frame).points()).bytes == 0) == adaptive);
        CHECK(client.statistics().sent == 1);
        CHECK(client.statistics().bytes == first);
    }
    Client client = connect(server, {.adaptive = false, .link_delay = 0.3});
    for (std::size_t frame = 0; frame < 5; ++frame) client.push(drive_frame(frame).points());
    const Answer last = *step(client, 4).answer;
    CHECK(last.frame == 4);
    CHECK(last.latency > 0.6);
}

TEST_CASE("clients that send at once get their own answers") {
    const Server server = serve();
    const auto answers = [&](std::size_t frame) {
        Client client = connect(server, {.slices = 9, .adaptive = false});
        std::vector<std::vector<Detection>> all;
        all.reserve(4);
        for (int i = 0; i < 4; ++i) all.push_back(step(client, frame).answer.value_or(Answer{}).boxes);
        return all;
    };
    drive_frame(3);
    std::vector<std::future<std::vector<std::vector<Detection>>>> together;
    together.reserve(4);
    for (std::size_t frame = 0; frame < 4; ++frame)
        together.push_back(std::async(std::launch::async, answers, frame));
    for (auto& one : together) one.wait();
    for (std::size_t frame = 0; frame < 4; ++frame) CHECK(together[frame].get() == answers(frame));
    CHECK(comes_true([&] { return server.statistics().clients == 0; }));
    CHECK(server.statistics().refused == 0);
}

TEST_CASE("without its server a client goes on tracking, and it finds the next") {
    std::optional<Server> server = serve();
    const int port = Endpoint::parse(server->address()).port;
    Client client = connect(*server);
    step(client, 0);
    const FrameResult before = step(client, 0);
    server.reset();
    CHECK(comes_true([&] { return client.push(drive_frame(0).points()).stale; }));
    const FrameResult alone = client.push(drive_frame(1).points());
    CHECK((alone.stale && alone.source_frame == 0 && alone.bytes == 0));
    CHECK(mean_of(overlaps(alone.boxes, truth_of(1))) > 1.5 * mean_of(overlaps(before.boxes, truth_of(1))));

    server = serve({.port = port});
    const FrameResult again = step(client, 1);
    CHECK((again.stale && again.bytes > 0));
    const FrameResult after = step(client, 1);
    CHECK((!after.stale && after.source_frame == again.frame));
}

TEST_CASE("a full server says so, and lets a client in once another has left") {
    const Server server = serve({.port = 0, .max_clients = 1});
    std::optional<Client> first = connect(server);
    std::atomic<bool> was_told = false;
    Client second({.server = server.address(), .log = [&](const std::string& line) {
                       if (line.find("full") != std::string::npos) was_told = true;
                   }});
    CHECK(comes_true([&] { return was_told.load(); }));
    first.reset();
    CHECK(second.wait(patience));
}

TEST_CASE("a frame that does not fit the device is refused, and the next is answered") {
    const Context small({.memory_budget = 80 << 20});
    const Server server(small, street_model(), {.port = 0});
    Client client = connect(server);
    std::vector<float> scattered;
    for (int i = 0; i < 250'000; ++i) {
        const int row = i / 500;
        scattered.insert(scattered.end(), {static_cast<float>(row), static_cast<float>(i % 500), 0});
    }
    client.push(PointView(scattered));
    CHECK(step(client, 0).stale);
    CHECK_FALSE(step(client, 0).stale);
    CHECK(server.statistics().refused == 1);
}

TEST_CASE("options that cannot work are refused") {
    const Server server = serve();
    check_error([&] { serve({.port = Endpoint::parse(server.address()).port}); }, ErrorCode::io,
                {"cannot listen", server.address()});
    check_error([] { serve({.host = "0.0.0.0", .port = 0}); }, ErrorCode::invalid_argument,
                {"0.0.0.0", "allowed clients"});
    check_error([] { serve({.host = "eth0", .port = 0}); }, ErrorCode::invalid_argument, {"'eth0'"});
    check_error([&] { connect(server, {.slices = 0}); }, ErrorCode::invalid_argument, {"slices"});
    check_error([&] { connect(server, {.fine_step = NAN}); }, ErrorCode::invalid_argument, {"fine step"});
    check_error([&] { connect(server, {.key = "client.key"}); }, ErrorCode::invalid_argument,
                {"server's public key"});
}

}  // namespace
}  // namespace pointcl::test
