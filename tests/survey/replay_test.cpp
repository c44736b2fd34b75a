#include <cmath>

#include <nlohmann/json.hpp>

#include <pointcl/replay.hpp>

#include "support/errors.hpp"
#include "support/files.hpp"

namespace pointcl::survey {
namespace {

using Json = nlohmann::json;

Json scene_of(const std::filesystem::path& path) {
    const std::string page = test::load(path), marker = R"(id="scene">)";
    const std::size_t start = page.find(marker) + marker.size();
    return Json::parse(page.substr(start, page.find('<', start) - start));
}

std::vector<Vector3> floor_of(int side) {
    std::vector<Vector3> points;
    for (int row = 0; row < side; ++row) {
        for (int column = 0; column < side; ++column) points.push_back({0.1 * column, 0.1 * row, 0});
    }
    return points;
}

Detection car(const std::string& name = "car") {
    return {name, 0.875, {1, 2, 0.5}, {4, 2, 1.5}, -0.25};
}

TEST_CASE("a replay holds each frame's facts, and names as text") {
    const test::TempFolder folder;
    const std::vector boxes{car("</script>\xff"), Detection{"void", 1, {NAN, 0, 0}}}, truth{car()};
    Replay replay(folder / "drive.html");
    replay.add({}, {.stale = true, .mean_iou = NAN});
    replay.add(PointView(floor_of(3)), {"<b>.bin", 0.1, boxes, 0, false, 1234, 0.05, truth, 0.75});
    CHECK(!std::filesystem::exists(folder / "drive.html"));
    replay.commit();

    const Json scene = scene_of(folder / "drive.html");
    CHECK(scene["title"] == "drive");
    CHECK(scene["replay"] == Json::parse(R"({"every": 1, "frames": [
        {"frame": 0, "file": "", "time": 0, "stale": true, "source_frame": null, "bytes": 0, "latency": null,
         "mean_iou": null, "boxes": [], "truth": null, "shown": 0,
         "span": {"frames": 1, "sent": 0, "stale": 1}},
        {"frame": 1, "file": "<b>.bin", "time": 0.1, "stale": false, "source_frame": 0, "bytes": 1234,
         "latency": 0.05, "mean_iou": 0.75, "shown": 9, "span": {"frames": 1, "sent": 1, "stale": 0},
         "boxes": [["</script>\ufffd", 0.875, 1, 2, 0.5, 4, 2, 1.5, -0.25]],
         "truth": [["car", 0.875, 1, 2, 0.5, 4, 2, 1.5, -0.25]]}]})"));
    test::check_error([&] { replay.add({}, {}); }, ErrorCode::invalid_argument, {"ended"});
}

TEST_CASE("a growing replay thins its frames alike, and then keeps fewer") {
    constexpr std::size_t budget = 100'000;
    const test::TempFolder folder;
    const std::vector<Vector3> points = floor_of(100);
    for (const auto& [count, every] : {std::pair(10, 1), {30, 1}, {40, 2}, {1001, 32}}) {
        CAPTURE(count);
        Replay replay(folder / "drive.html", {budget});
        for (int i = 0; i < count; ++i)
            replay.add(PointView(points), {.stale = i == 7, .bytes = i % 2 == 1 ? 10U : 0U});
        replay.commit();

        const Json scene = scene_of(folder / "drive.html");
        CHECK(scene["shown"] <= budget);
        CHECK(scene["shown"] > budget * 0.45);
        CHECK(scene["replay"]["every"] == every);
        const Json& frames = scene["replay"]["frames"];
        int seen = 0, sent = 0, stale = 0;
        for (const Json& frame : frames) {
            CHECK(frame["frame"] == seen);
            CHECK(frame["shown"] >= 3000);
            CHECK(frame["shown"] <= 1.26 * frames[0]["shown"].get<double>());
            seen += frame["span"]["frames"].get<int>();
            sent += frame["span"]["sent"].get<int>();
            stale += frame["span"]["stale"].get<int>();
        }
        CHECK(std::array{seen, sent, stale} == std::array{count, count / 2, 1});
    }
}

TEST_CASE("frames without points do not grow a replay without bound either") {
    const test::TempFolder folder;
    for (const auto& [count, boxes] : {std::pair(100'000, 0), {600, 400}}) {
        const std::vector<Detection> crowd(boxes, car());
        Replay replay(folder / "drive.html");
        for (int i = 0; i < count; ++i) replay.add({}, {.boxes = crowd});
        replay.commit();
        CHECK(std::filesystem::file_size(folder / "drive.html") < 4'500'000);
        CHECK(scene_of(folder / "drive.html")["replay"]["frames"].size() > 100);
    }
}

TEST_CASE("a replay refuses at once, and leaves nothing unless it is committed") {
    const test::TempFolder folder;
    test::check_error([&] { return Replay(folder / "no/drive.html"); }, ErrorCode::io, {"drive.html"});
    test::check_error([&] { return Replay(folder / "drive.html", {99}); }, ErrorCode::invalid_argument,
                      {"99"});
    Replay(folder / "drive.html").add(PointView(floor_of(3)), {});
    CHECK(std::filesystem::is_empty(folder.path()));
}

}  // namespace
}  // namespace pointcl::survey
