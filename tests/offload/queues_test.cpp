#include <doctest/doctest.h>

#include "offload/client/link.hpp"
#include "offload/net/sockets.hpp"
#include "offload/server/scheduler.hpp"
#include "support/errors.hpp"

namespace pointcl::test {
namespace {

using namespace offload;
using namespace std::chrono_literals;

/// Frames of two slices.
struct Queue {
    void put(std::uint64_t session, std::uint64_t frame,
             std::initializer_list<std::uint16_t> slices = {0, 1}) {
        for (const std::uint16_t index : slices)
            scheduler.put(
                session,
                {.frame = frame, .index = index, .end = static_cast<std::uint16_t>(index ? grid_voxels : 8)},
                {});
    }

    /// The session, the frame, and the number of slabs.
    std::array<std::uint64_t, 3> take() {
        const Scheduler::Work work = *scheduler.take({});
        return {work.session, work.frame, work.slabs.size()};
    }

    Scheduler scheduler;
};

using Taken = std::array<std::uint64_t, 3>;

TEST_CASE("the newest frame wins, and keeps its client's place") {
    Queue queue;
    queue.put(1, 0);
    queue.put(2, 0);
    for (std::uint64_t frame = 1; frame <= 100; ++frame) queue.put(1, frame);
    CHECK(queue.scheduler.dropped() == 100);
    CHECK(queue.take() == Taken{1, 100, 2});
    queue.put(1, 101);
    CHECK(queue.take() == Taken{2, 0, 2});
    CHECK(queue.take() == Taken{1, 101, 2});
}

TEST_CASE("a frame that is begun and whole is finished first") {
    Queue queue;
    queue.put(1, 0, {0});
    CHECK(queue.take() == Taken{1, 0, 1});
    queue.put(1, 0, {1});
    queue.put(1, 1);
    queue.put(1, 2);
    CHECK(queue.take() == Taken{1, 0, 1});
    CHECK(queue.take() == Taken{1, 2, 2});
}

TEST_CASE("a client that finishes no frame holds up nobody") {
    Queue queue;
    queue.put(1, 0, {0});
    queue.put(2, 0);
    CHECK(queue.take() == Taken{1, 0, 1});
    queue.put(1, 1, {0});
    CHECK(queue.take() == Taken{2, 0, 2});
    queue.scheduler.abandon(1, 1);
    queue.put(1, 1, {1});
    queue.put(2, 1);
    CHECK(queue.take() == Taken{2, 1, 2});
    queue.scheduler.remove(1);
    CHECK(queue.take() == Taken{1, 0, 0});
}

TEST_CASE("a link carries one message at a time, and then delays it") {
    Link link(8, 0.005);
    const Clock::time_point start{1h};
    link.put(std::string(10'000, 'a'), start);
    link.put(std::string(1000, 'b'), start + 1ms);
    link.put("c", start + 1s);
    for (const auto arrival : {15'000us, 16'000us, 1'005'001us}) {
        CHECK_FALSE(link.take(start + arrival - 1us));
        CHECK(link.take(start + arrival + 1us));
    }
}

TEST_CASE("addresses are read as people write them") {
    for (const auto& [given, expected] : {std::pair{"edge.example", "edge.example:7460"},
                                          {"tcp://192.0.2.5:81", "192.0.2.5:81"},
                                          {"::1", "[::1]:7460"},
                                          {"[::1]", "[::1]:7460"},
                                          {"[2001:db8::1]:9", "[2001:db8::1]:9"}})
        CHECK(Endpoint::parse(given).text() == expected);
    for (const char* bad :
         {"", ":80", "host:", "host:0", "host:65536", "host:8x", "ipc:///tmp/x", "a;b:1", "*:80"})
        check_error([&] { Endpoint::parse(bad); }, ErrorCode::invalid_argument, {"no address"});
}

}  // namespace
}  // namespace pointcl::test
