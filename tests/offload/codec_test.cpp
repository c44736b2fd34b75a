#include <algorithm>
#include <cmath>
#include <random>
#include <set>

#include <pointcl/io.hpp>

#include "offload/decoding.hpp"
#include "offload/frames.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace pointcl::test {
namespace {

using namespace offload;
using Cell = std::array<std::int64_t, 3>;

Cell cell_of(const Vector3& point, double step) {
    return {std::llround(std::floor(point[0] / step)), std::llround(std::floor(point[1] / step)),
            std::llround(std::floor(point[2] / step))};
}

std::vector<Vector3> decoded(const std::vector<std::string>& messages) {
    Decoder decoder;
    std::vector<Vector3> points;
    for (const std::string& message : messages) {
        const auto slice = std::get<Slice>(parse_request(message));
        for (const auto& [x, y, z] : decoder.decode(slice))
            points.push_back(slice.grid.position({1.0 * x, 1.0 * y, 1.0 * z}));
    }
    return points;
}

bool is_near_a_region(const Vector3& point, const std::vector<Box>& regions) {
    const Cell block = cell_of(point, 4 * voxel_size);
    return std::ranges::any_of(regions, [&](const Box& region) {
        const Cell low = cell_of(region.min, 4 * voxel_size), high = cell_of(region.max, 4 * voxel_size);
        return std::ranges::all_of(std::array{0, 1, 2}, [&](int axis) {
            return block[axis] >= low[axis] - 1 && block[axis] <= high[axis] + 1;
        });
    });
}

/// What arrives is the centre of each cell that holds a point, once, which is the error bound.
void check_cells(const Cloud& cloud, const Vector3& origin, int slices) {
    std::vector<Box> regions{{{2.1, -6.1, -1.7}, {6.3, -2.1, 0.1}}, {{-20.1, 3.1, -1.1}, {-12.1, 9.1, 1.1}}};
    for (Box& region : regions)
        region = {Pose{.translation = origin}.apply(region.min),
                  Pose{.translation = origin}.apply(region.max)};
    const auto step_at = [&](const Vector3& point) {
        return is_near_a_region(point, regions) ? 0.025 : voxel_size;
    };
    // A shift that puts no point of a file on the edge of a cell, where rounding would decide.
    const Cloud shifted =
        moved(cloud, {.translation = {origin[0] + 3.3e-4, origin[1] + 3.3e-4, origin[2] + 3.3e-4}});
    std::set<std::pair<double, Cell>> expected, found;
    for (std::size_t row = 0; row < shifted.size(); ++row) {
        const Vector3 point = shifted.points()[row];
        expected.emplace(step_at(point), cell_of(point, step_at(point)));
    }

    const Frame frame = frame_of(shifted);
    const RegionMask mask(frame.grid, regions);
    const std::vector<std::string> messages =
        encoded(frame, {voxel_bits, shift_for(0.025, voxel_size), &mask, slices});
    CHECK(std::ssize(messages) == slices);
    const std::vector<Vector3> points = decoded(messages);
    double off_centre = 0;
    for (const Vector3& point : points) {
        const double step = step_at(point);
        found.emplace(step, cell_of(point, step));
        for (const double value : point)
            off_centre = std::max(off_centre, std::abs(std::remainder(value - step / 2, step)));
    }
    CHECK(off_centre < 1e-6);
    CHECK(points.size() == expected.size());
    CHECK(found == expected);
    CHECK(expected.begin()->first == 0.025);
}

TEST_CASE("regions and the block around them arrive at the fine step, and the rest as voxels") {
    check_cells(drive_frame(0), {}, 1);
    check_cells(drive_frame(0), far_origin, 4);
}

TEST_CASE("a real frame keeps the error bound" * doctest::skip(no_real_data())) {
    check_cells(io::read(real_data() / "sequence/velodyne/000003.bin"), {}, 7);
}

TEST_CASE("steps are rounded down to the voxel times a power of two") {
    for (const auto& [step, shift] :
         {std::pair{0.2, 16}, {0.025, 13}, {0.049, 13}, {0.4, 17}, {1e-9, 10}, {50.0, 18}})
        CHECK(shift_for(step, 0.2) == shift);
}

TEST_CASE("invalid points and strays are left out, and move nothing else") {
    Cloud messy{.xyz = drive_frame(0).xyz};
    messy.xyz.insert(messy.xyz.begin(), {NAN, 0, 0, 1, HUGE_VAL, 2, 3e38, 3e38, 3e38, 0, -500, 0});
    CHECK(frame_of(messy).too_far == 2);
    CHECK(encoded(frame_of(messy), {.slices = 4}) == encoded(frame_of(drive_frame(0)), {.slices = 4}));
}

TEST_CASE("frames of no point or one make whole messages") {
    CHECK(decoded(encoded(frame_of({}), {.slices = 4})).empty());
    const std::vector<std::string> messages = encoded(frame_of({.xyz = {1.01, 2.01, 3.01}}), {.slices = 64});
    CHECK(std::get<Slice>(parse_request(messages.back())).is_last());
    CHECK(decoded(messages).at(0)[2] == doctest::Approx(3.1));
}

TEST_CASE("a frame past the limit is refused before its points are read") {
    const float one[3]{};
    check_error([&] { Frame().assign(PointView(one, max_frame_points + 1, 0), 1); }, ErrorCode::unsupported,
                {"2097152"});
}

std::vector<std::string> samples() {
    const Frame frame = frame_of(survey::Drive({.points = 300}).frame(0));
    const RegionMask mask(frame.grid, std::vector<Box>{{{-9, -9, -9}, {0, 9, 9}}});
    std::vector<std::string> messages = encoded(frame, {voxel_bits, least_shift, &mask, 2});
    const Findings findings{{{"car", 0.9, far_origin, {4, 2, 1.5}, -0.3}}, {{far_origin, far_origin}}};
    for (const Reply& reply : {Reply{Result{3, findings}}, Reply{Welcome{1, 0.2}}, Reply{Receipt{2}}})
        messages.push_back(message_of(reply));
    messages.push_back(message_of(Request{Hello{}}));
    return messages;
}

TEST_CASE("a result arrives as it was sent") {
    const Findings findings{{{"car", 0.9, far_origin, {4, 2, 1.5}, -0.3}, {"", 0, {}, {}, 0}},
                            {{far_origin, Pose{.translation = {1, 2, 3}}.apply(far_origin)}}};
    const auto result = std::get<Result>(parse_reply(message_of(Reply{Result{3, findings}})));
    CHECK(result.frame == 3);
    CHECK(result.findings.boxes == findings.boxes);
    CHECK(result.findings.regions.at(0).min == far_origin);
    CHECK(result.findings.regions.at(0).max == findings.regions[0].max);
}

TEST_CASE("every message that is cut short or runs on is refused") {
    const char* seeds = std::getenv("POINTCL_FUZZ_SEEDS");
    for (const std::string& message : samples()) {
        CHECK(is_understood(message));
        CHECK_FALSE(is_understood(message + '\0'));
        for (std::size_t size = 0; size < message.size(); ++size)
            REQUIRE_FALSE(is_understood(message.substr(0, size)));
        if (!seeds) continue;
        const std::filesystem::path folder = std::filesystem::path(seeds) / "messages";
        create_directories(folder);
        std::ofstream(folder / std::to_string(message.size()), std::ios::binary) << message;
    }
}

TEST_CASE("damaged messages are refused, or keep the rules") {
    std::mt19937 random(1);
    std::size_t understood = 0, tried = 0;
    for (const std::string& message : samples()) {
        for (int round = 0; round < 3000; ++round, ++tried) {
            std::string damaged = message;
            for (auto flips = 1 + random() % 3; flips > 0; --flips) {
                char& byte = damaged[random() % damaged.size()];
                byte = static_cast<char>(byte ^ 1 << random() % 8);
            }
            understood += is_understood(damaged);
        }
    }
    CHECK(understood > tried / 20);
    CHECK(understood < tried / 2);
}

}  // namespace
}  // namespace pointcl::test
