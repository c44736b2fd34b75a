#include <algorithm>
#include <fstream>

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <pointcl/io.hpp>

#include "core/vectors.hpp"
#include "offload/frames.hpp"
#include "offload/objects.hpp"
#include "offload/track/tracker.hpp"
#include "support/files.hpp"

namespace pointcl::test {
namespace {

using namespace offload;
using namespace vectors;

/// Has been sent the cloud as frame 0, and has its answer.
Tracker tracker_from(const Cloud& cloud, const std::vector<Detection>& boxes) {
    Tracker tracker;
    tracker.observe(0, frame_of(cloud));
    tracker.keep();
    tracker.adopt(0, {boxes});
    return tracker;
}

std::vector<Detection> follow(Tracker& tracker, std::uint64_t number, const Cloud& cloud) {
    tracker.observe(number, frame_of(cloud));
    return tracker.follow_boxes();
}

std::vector<Detection> boxes_of(const std::map<double, Object>& objects) {
    std::vector<Detection> boxes;
    boxes.reserve(objects.size());
    for (const auto& [instance, object] : objects) boxes.push_back(box_around(object));
    return boxes;
}

TEST_CASE("boxes follow a sudden move of the scanner, also far from the origin") {
    const Pose tilt = Pose::from_quaternion({0.001, -0.002, 0, 1}, {0, 0, 0.05});
    for (const Pose& place : {Pose{}, Pose{.translation = far_origin}}) {
        for (const Pose& motion : {turned(0, {-2.3, 0.4, 0}), turned(0.15, {0.7, -1.1, 0}) * tilt}) {
            const Cloud first = moved(drive_frame(0), place);
            const std::vector<Detection> boxes = boxes_of(objects_in(first, 100));
            Tracker tracker = tracker_from(first, boxes);
            const std::vector<Detection> found = follow(tracker, 1, moved(drive_frame(0), place * motion));
            REQUIRE(found.size() > 5);
            for (std::size_t i = 0; i < found.size(); ++i) {
                CHECK(length(found[i].centre - (place * motion * place.inverse()).apply(boxes[i].centre)) <
                      0.1);
                CHECK(std::abs(found[i].yaw - std::asin(motion.rotation[1][0])) < 0.002);
            }
        }
    }
}

TEST_CASE("boxes stay on their objects through a drive, moving ones too") {
    std::vector<double> on_standing, on_moving, left_behind;
    for (const std::size_t first : {0, 100, 200}) {
        const Cloud start = drive.frame(first);
        const std::map<double, Object> before = objects_in(start, 100);
        const std::vector<Detection> boxes = boxes_of(before);
        Tracker tracker = tracker_from(start, boxes);
        // Far enough for the reference to change on the way.
        constexpr std::size_t frames = 7;
        std::vector<Detection> found;
        for (std::size_t i = 1; i <= frames; ++i) found = follow(tracker, i, drive.frame(first + i));
        REQUIRE(found.size() == boxes.size());

        const std::map<double, Object> after = objects_in(drive.frame(first + frames), 100);
        const Pose scene = drive.pose(first + frames).inverse() * drive.pose(first);
        std::size_t i = 0;
        for (auto entry = before.begin(); entry != before.end(); ++entry, ++i) {
            if (!after.contains(entry->first)) continue;
            const std::vector<Vector3>& points = after.at(entry->first).points;
            const auto share_in = [&](const Detection& box) {
                const auto inside = std::ranges::count_if(
                    points, [&](const Vector3& point) { return holds(box, point, 0.2); });
                return static_cast<double>(inside) / static_cast<double>(points.size());
            };
            Detection at_rest = boxes[i];
            at_rest.centre = scene.apply(at_rest.centre);
            const bool moves = share_in(at_rest) < 0.5;
            (moves ? on_moving : on_standing).push_back(share_in(found[i]));
            if (moves) left_behind.push_back(share_in(at_rest));
        }
    }
    CHECK(on_moving.size() >= 5);
    CHECK(mean_of(on_standing) > 0.9);
    CHECK(mean_of(on_moving) > 0.8);
    CHECK(mean_of(left_behind) < 0.3);
}

TEST_CASE("noise is no change, and a step or a newcomer is") {
    const Cloud exact = survey::Drive({.seed = 4242, .range_noise = 0.5}).frame(0);
    const auto change_to = [&](const Cloud& cloud) {
        Tracker tracker = tracker_from(exact, {});
        tracker.observe(1, frame_of(cloud));
        return *tracker.change(0.25);
    };
    CHECK(change_to(drive_frame(0)).motion < 0.01);
    CHECK(change_to(drive_frame(0)).new_blocks == 0);
    CHECK(change_to(moved(exact, {.translation = {0.3, 0, 0}})).motion == doctest::Approx(0.3).epsilon(0.02));
    Cloud visited{.xyz = exact.xyz};
    for (int i = 0; i < 60; ++i)
        visited.xyz.insert(visited.xyz.end(), {0.1 * (i % 4), 0.2, -1.6 + 0.025 * i});
    CHECK(change_to(visited).new_blocks > 0);
    CHECK(change_to({}).new_blocks > 100);
}

TEST_CASE("boxes outlast frames with nothing in them") {
    const std::vector<Detection> boxes = boxes_of(objects_in(drive_frame(0), 100));
    Tracker tracker = tracker_from(drive_frame(0), boxes);
    CHECK(mean_of(overlaps(follow(tracker, 1, {}), boxes)) > 0.99);
    CHECK(mean_of(overlaps(follow(tracker, 2, drive_frame(0)), boxes)) > 0.95);
}

Pose kitti_pose(std::istream& numbers) {
    Pose pose;
    for (std::size_t row = 0; row < 3; ++row)
        numbers >> pose.rotation[row][0] >> pose.rotation[row][1] >> pose.rotation[row][2] >>
            pose.translation[row];
    return pose;
}

TEST_CASE("the scene's motion in real frames is that of their published poses" *
          doctest::skip(no_real_data())) {
    const std::filesystem::path folder = real_data() / "sequence";
    // The poses are a camera's. The scanner's place on the car is known only roughly here.
    const Pose to_camera{{{{0, -1, 0}, {0, 0, -1}, {1, 0, 0}}}, {0, -0.08, -0.27}};
    std::ifstream poses(folder / "poses.txt");
    const auto frame = [&](int index) { return io::read(folder / fmt::format("velodyne/{:06}.bin", index)); };

    // Boxes in the sky hold no points, and so move with the scene.
    const std::vector<Detection> boxes{{.centre = {10, 0, 50}}, {.centre = {-10, 10, 50}}};
    Tracker tracker = tracker_from(frame(0), boxes);
    const Pose first = kitti_pose(poses) * to_camera;
    for (int index = 1; index < 10; ++index) {
        const Pose scene = (kitti_pose(poses) * to_camera).inverse() * first;
        const std::vector<Detection> found = follow(tracker, static_cast<std::uint64_t>(index), frame(index));
        for (std::size_t i = 0; i < boxes.size(); ++i) {
            const Vector3 sky{0, 0, 51.7};
            CAPTURE(index);
            const Vector3 error = found.at(i).centre - sky - scene.apply(boxes[i].centre - sky);
            CHECK(std::hypot(error[0], error[1]) < 0.15);
        }
    }
}

}  // namespace
}  // namespace pointcl::test
