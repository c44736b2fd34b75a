#include "sdf/box_tree.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include <Eigen/Eigenvalues>

#include "core/parallel.hpp"
#include "core/vectors.hpp"

namespace pointcl::sdf {
namespace {

using namespace vectors;
using Eigen::Array4f;

/// Calls body(begin, end) for the blocks of `span` among `count` slots. Threads pay only for many.
template <class Body>
void for_each_block(std::size_t count, std::size_t span, const Body& body) {
    parallel_for(count, std::max<std::size_t>(span, 1 << 15), [&](std::size_t begin, std::size_t end) {
        for (; begin < end; begin += span) body(begin, std::min(end, begin + span));
    });
}

/// Halves blocks along their longest axis, so that every node but the last of a level is full.
std::vector<std::int32_t> split_order(const JoinedMesh& mesh) {
    struct Item {
        Float3 centre;
        std::int32_t triangle;
    };
    std::vector<Item> items(mesh.triangles.size());
    for (std::size_t row = 0; row < items.size(); ++row) {
        const auto [a, b, c] = mesh.corners(row);
        items[row] = {narrowed(a + b + c), static_cast<std::int32_t>(row)};
    }
    for (std::size_t span = std::bit_ceil(items.size()); span > leaf_facets; span /= 2) {
        for_each_block(items.size(), span, [&](std::size_t begin, std::size_t end) {
            if (end - begin <= span / 2) return;
            const std::span block(items.data() + begin, end - begin);
            Eigen::Array3f low = Eigen::Array3f::Constant(INFINITY), high = -low;
            for (const Item& item : block) {
                const Eigen::Array3f centre(item.centre.data());
                low = low.min(centre), high = high.max(centre);
            }
            Eigen::Index axis = 0;
            (high - low).maxCoeff(&axis);
            std::ranges::nth_element(block, block.begin() + static_cast<std::ptrdiff_t>(span / 2), {},
                                     [axis](const Item& item) { return item.centre[axis]; });
        });
    }
    std::vector<std::int32_t> order(items.size());
    std::ranges::transform(items, order.begin(), &Item::triangle);
    return order;
}

/// What a box's axes and its shadow are made from, and can be summed up the tree.
struct Moments {
    double count = 0;
    Eigen::Vector3d sum = Eigen::Vector3d::Zero();
    Eigen::Matrix3d squares = Eigen::Matrix3d::Zero();
    Eigen::Array3f low = Eigen::Array3f::Constant(INFINITY), high = -low;

    void add(const Float3& corner) {
        const Eigen::Array3f point(corner.data());
        const Eigen::Vector3d wide = point.cast<double>();
        add({1, wide, wide * wide.transpose(), point, point});
    }

    void add(const Moments& other) {
        count += other.count, sum += other.sum, squares += other.squares;
        low = low.min(other.low), high = high.max(other.high);
    }
};

/// Along the principal axes of the corners.
OrientedBox fit_box(const Moments& moments, std::span<const Corners> triangles, std::uint32_t child) {
    Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> solver;
    solver.computeDirect(moments.squares - moments.sum * moments.sum.transpose() / moments.count);
    // The direct solver's axes are only nearly at right angles, and may be no axes for a repeated value.
    Eigen::Matrix3d axes = solver.eigenvectors();
    axes.col(2) = axes.col(0).cross(axes.col(1)).normalized();
    axes.col(1) = axes.col(2).cross(axes.col(0));
    if (!axes.allFinite() || !axes.isUnitary(1e-9)) axes.setIdentity();

    std::array<Array4f, 3> weights{};
    for (int i = 0; i < 3; ++i)
        weights[i] = Eigen::Array4d(axes(i, 0), axes(i, 1), axes(i, 2), 0).cast<float>();
    Array4f low = Array4f::Constant(INFINITY), high = -low;
    for (const Corners& corners : triangles) {
        for (const auto& [x, y, z] : corners) {
            const Array4f place = x * weights[0] + y * weights[1] + z * weights[2];
            low = low.min(place), high = high.max(place);
        }
    }
    OrientedBox box{.child = child};
    for (int i = 0; i < 3; ++i) {
        box.frame[i] = {weights[0][i], weights[1][i], weights[2][i], -(low[i] + high[i]) / 2};
        box.half_sides[i] = (high[i] - low[i]) / 2;
    }
    return box;
}

}  // namespace

BoxTree build_box_tree(const JoinedMesh& mesh) {
    const std::size_t count = mesh.triangles.size();
    BoxTree tree{split_order(mesh), std::vector<Corners>(round_up(count, leaf_facets))};
    for (std::size_t slot = 0; slot < count; ++slot) {
        const auto [a, b, c] = mesh.corners(tree.order[slot]);
        tree.corners[slot] = {narrowed(a), narrowed(b), narrowed(c)};
    }

    std::size_t nodes = 0;
    for (std::size_t span = leaf_facets; span == leaf_facets || span < count; span *= 4)
        nodes += divide_up(count, 4 * span);
    tree.boxes.assign(4 * nodes, {.half_sides = {-INFINITY, -INFINITY, -INFINITY}});
    tree.shadows.assign(4 * nodes, {.low_x = INFINITY, .high_x = -INFINITY});

    // From the leaves, whose boxes come last, up to the root.
    std::vector<Moments> below;
    for (std::size_t span = leaf_facets, first_below = nodes; first_below > 0; span *= 4) {
        const std::size_t first_node = first_below - divide_up(count, 4 * span);
        std::vector<Moments> level(divide_up(count, span));
        for_each_block(count, span, [&](std::size_t begin, std::size_t end) {
            const std::size_t number = begin / span;
            const std::span triangles(tree.corners.data() + begin, end - begin);
            Moments& moments = level[number];
            if (below.empty()) {
                for (const Corners& corners : triangles) {
                    for (const Float3& corner : corners) moments.add(corner);
                }
            }
            for (std::size_t i = 4 * number; i < std::min(below.size(), 4 * number + 4); ++i)
                moments.add(below[i]);
            const auto child =
                static_cast<std::uint32_t>(below.empty() ? leaf_mark | begin : first_below + number);
            tree.boxes[4 * first_node + number] = fit_box(moments, triangles, child);
            tree.shadows[4 * first_node + number] = {moments.low[0],  moments.low[1],  moments.high[0],
                                                     moments.high[1], moments.high[2], child};
        });
        below = std::move(level);
        first_below = first_node;
    }
    return tree;
}

}  // namespace pointcl::sdf
