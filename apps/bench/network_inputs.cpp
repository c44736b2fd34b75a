#include "network_inputs.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include <fmt/core.h>
#include <Eigen/Geometry>

#include <pointcl/mesh_file.hpp>

#include "process.hpp"
#include "reference/meshes.hpp"

namespace bench {
namespace {

/// x, y and z in mm, red, green, blue and the label.
using RoomPoint = std::array<std::uint16_t, 7>;
using Column = std::vector<RoomPoint>;
using Eigen::Vector3d;

constexpr std::size_t column_points = 4096;

Eigen::Matrix3Xd on_surface(const reference::Mesh& mesh, std::size_t count, std::mt19937& random) {
    const auto corner = [&](std::size_t triangle, int i) {
        return Vector3d(mesh.vertices[mesh.triangles[triangle][i]].data());
    };
    std::vector<double> areas(mesh.triangles.size());
    for (std::size_t i = 0; i < areas.size(); ++i)
        areas[i] = (corner(i, 1) - corner(i, 0)).cross(corner(i, 2) - corner(i, 0)).norm();
    std::discrete_distribution<std::size_t> by_area(areas.begin(), areas.end());
    std::uniform_real_distribution<> uniform;
    Eigen::Matrix3Xd points(3, count);
    for (auto point : points.colwise()) {
        const std::size_t i = by_area(random);
        const double out = std::sqrt(uniform(random)), along = uniform(random);
        point = (1 - out) * corner(i, 0) + out * ((1 - along) * corner(i, 1) + along * corner(i, 2));
    }
    return points;
}

/// A row of columns, each with a floor, a ceiling and a round table.
std::vector<RoomPoint> generated_room(std::mt19937& random) {
    reference::Mesh mesh;
    for (const double height : {0.0, 2.8}) mesh.add(reference::cube(), {1, 1, 0.02}, {0, 0, height});
    mesh.add(reference::cylinder(32), {0.3, 0.3, 0.75}, {0.5, 0.5, 0});
    std::vector<RoomPoint> room;
    for (int column = 0; column < 8; ++column) {
        const Eigen::Matrix3Xd points = on_surface(mesh, column_points, random);
        for (const auto point : points.colwise()) {
            RoomPoint& stored = room.emplace_back();
            for (int axis = 0; axis < 3; ++axis) {
                stored[axis] = static_cast<std::uint16_t>(1000 * (point[axis] + (axis == 0 ? column : 0)));
                stored[3 + axis] = static_cast<std::uint16_t>(random() % 256);
            }
        }
    }
    return room;
}

Vector3d metres(const RoomPoint& point) {
    return Vector3d(point[0], point[1], point[2]) / 1000;
}

Eigen::AlignedBox3d box_of(std::span<const RoomPoint> points) {
    Eigen::AlignedBox3d box;
    for (const RoomPoint& point : points) box.extend(metres(point));
    return box;
}

/// That many points, shuffled, from a column and those nearest to it.
Column around(std::span<const RoomPoint> room, std::size_t number, std::size_t count, std::mt19937& random) {
    std::vector<std::span<const RoomPoint>> columns;
    for (std::size_t first = 0; first < room.size(); first += column_points)
        columns.push_back(room.subspan(first, column_points));
    const Vector3d middle = box_of(columns[number % columns.size()]).center();
    std::ranges::stable_sort(columns, {},
                             [&](auto column) { return (box_of(column).center() - middle).norm(); });
    Column joined;
    for (std::size_t i = 0; joined.size() < count; ++i)
        joined.insert(joined.end(), columns.at(i).begin(), columns[i].end());
    std::ranges::shuffle(joined, random);
    joined.resize(count);
    return joined;
}

/// The values of a .npy file whose header has this text.
template <class T>
std::vector<T> read_npy(const std::filesystem::path& file, const std::string& description) {
    std::string header;
    std::getline(std::ifstream(file, std::ios::binary), header);
    if (header.find(description) == std::string::npos)
        throw std::runtime_error(
            fmt::format("{} is missing, or its header lacks {}", file.string(), description));
    return read_values<T>(file, header.size() + 1);
}

Column read_room(const Bench& bench, const std::string& name) {
    return read_npy<RoomPoint>(bench.data / fmt::format("labelled/s3dis_area6/Area_6_{}.npy", name),
                               ", 4096, 7)");
}

/// By DGCNN's rule.
void add_block(Clouds& batch, std::span<const RoomPoint> column, const Vector3d& room_size) {
    const Vector3d least = box_of(column).min();
    for (const RoomPoint& point : column) {
        Eigen::Matrix3d channels;
        channels << metres(point) - Vector3d(least.x() + 0.5, least.y() + 0.5, 0),
            Vector3d(point[3], point[4], point[5]) / 255, metres(point).cwiseQuotient(room_size);
        for (const double value : channels.reshaped()) batch.values.push_back(static_cast<float>(value));
    }
}

}  // namespace

Clouds shapes(const Bench& bench, std::size_t clouds, std::size_t points) {
    std::vector<reference::Mesh> meshes{reference::torus(32, 16), reference::cube(), reference::cylinder(32)};
    if (!bench.data.empty()) {
        meshes.clear();
        for (const char* name : {"airplane_0003", "chair_0001", "bathtub_0001"}) {
            pointcl::Mesh mesh =
                pointcl::io::read_mesh(bench.data / fmt::format("meshes/modelnet_{}.off", name));
            meshes.push_back({std::move(mesh.vertices), std::move(mesh.triangles)});
        }
    }
    Clouds batch{{clouds, points, 3}, {}};
    std::mt19937 random(1);
    for (std::size_t cloud = 0; cloud < clouds; ++cloud) {
        Eigen::Matrix3Xd xyz = on_surface(meshes[cloud % meshes.size()], points, random);
        xyz.colwise() -= Vector3d(xyz.rowwise().mean());
        xyz /= xyz.colwise().norm().maxCoeff();
        for (const double value : xyz.reshaped()) batch.values.push_back(static_cast<float>(value));
    }
    return batch;
}

Clouds blocks(const Bench& bench, std::size_t clouds, std::size_t points) {
    Clouds batch{{clouds, points, 9}, {}};
    std::mt19937 random(1);
    for (std::size_t cloud = 0; cloud < clouds; ++cloud) {
        const Column room = bench.data.empty() ? generated_room(random)
                                               : read_room(bench, fmt::format("office_{}", 1 + cloud % 7));
        add_block(batch, around(room, 2 + cloud, points, random), box_of(room).max());
    }
    return batch;
}

LabelledBlocks labelled_rooms(const Bench& bench) {
    LabelledBlocks rooms;
    for (const std::string name : {"office_1", "copyRoom_1"}) {
        const Column room = read_room(bench, name);
        const Vector3d size = box_of(room).max();
        for (std::size_t first = 0; first < room.size(); first += column_points)
            add_block(rooms.input, std::span(room).subspan(first, column_points), size);
        for (const RoomPoint& point : room) rooms.truth.push_back(point.back());
        const auto upstream =
            read_npy<std::uint8_t>(bench.data / "models/dgcnn_s3dis" / (name + "_pred.npy"), "1', ");
        rooms.upstream.insert(rooms.upstream.end(), upstream.begin(), upstream.end());
    }
    rooms.input.shape = {rooms.truth.size() / column_points, column_points, 9};
    return rooms;
}

void note_generated_clouds(const Bench& bench, const std::string& suite) {
    if (bench.data.empty())
        fmt::print(stderr, "Without --data, the suite {} runs on generated clouds.\n", suite);
}

}  // namespace bench
