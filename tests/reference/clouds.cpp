#include "reference/clouds.hpp"

#include <cmath>
#include <random>

namespace reference {

Cloud even_cloud(std::size_t count, unsigned seed) {
    std::mt19937 random(seed);
    std::uniform_real_distribution<double> unit;
    Cloud points(count);
    for (Point& point : points) point = {unit(random), unit(random), unit(random)};
    return points;
}

Cloud nested_clusters(std::size_t count, unsigned seed) {
    Cloud points = even_cloud(count, seed);
    for (std::size_t row = 0; row < count; ++row) {
        const double size = std::pow(10.0, static_cast<double>(row % 7) - 3);
        for (double& coordinate : points[row]) coordinate = (coordinate - 0.5) * size;
    }
    return points;
}

Cloud lattice(std::size_t nx, std::size_t ny, std::size_t nz, double step, const Point& corner) {
    Cloud points;
    for (std::size_t i = 0; i < nx * ny * nz; ++i) {
        const std::array<std::size_t, 3> cell{i % nx, i / nx % ny, i / nx / ny};
        Point& point = points.emplace_back(corner);
        for (std::size_t axis = 0; axis < 3; ++axis) point[axis] += step * static_cast<double>(cell[axis]);
    }
    return points;
}

Cloud messy_cloud(std::size_t count, unsigned seed) {
    Cloud points = even_cloud(count, seed);
    std::mt19937 random(seed + 1);
    for (Point& point : points) {
        const auto [u, v, w] = point;
        const auto kind = random() % 100;
        if (kind < 45)
            point = {10 * u, 10 * v, std::sin(5 * u) + 0.01 * w};
        else if (kind < 60)
            point = {5 + 0.001 * u, 5 + 0.001 * v, 0.001 * w};
        else if (kind < 70)
            point = {10 * u, 3, 2};
        else if (kind < 85)
            point = {std::floor(6 * u) / 2, std::floor(6 * v) / 2, std::floor(3 * w) / 2};
        else if (kind < 95)
            point = {7, 7, 1};
        else if (kind < 97)
            point = {3000 * u, -3000 * v, 300 * w};
        else
            point[kind % 3] = kind == 99 ? -infinity : std::nan("");
        point[0] += 500'000;
        point[1] += 5'000'000;
    }
    return points;
}

}  // namespace reference
