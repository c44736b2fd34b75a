#pragma once

#include <optional>

#include "pipelines/scenes/voxel_grid.hpp"
#include "survey/job/operation.hpp"

namespace pointcl::survey {

/// How a sparse segmenter sees a scene, and what its outputs become.
struct ScenePlan {
    /// Refuses a model that cannot label a scene. `turn` gives the input's axes that become the model's.
    explicit ScenePlan(const Model& model, const Axes& turn = {});

    Features features;
    Axes axes;
    VoxelGrid::Frame frame;
    std::vector<std::string> values;
    std::vector<std::vector<int>> codes;
    Columns columns;  ///< The values, the confidence and the prediction.

    struct Graded {
        std::size_t ground;
        std::size_t vegetation;
    };
    std::optional<Graded> graded;  ///< The classes, if the model's vegetation gets its code by height.

    double margin = 0;  ///< In metres along any axis: the points that a tile needs around it.

    /// A point in metres, in voxels on the model's axes.
    [[nodiscard]] Vector3 position_of(const Vector3& point) const {
        constexpr double farthest = 0x1p52;  // only a stray is there, and it needs no true place
        Vector3 position{};
        for (std::size_t axis = 0; axis < 3; ++axis) {
            position[axis] =
                std::clamp(axes.sign[axis] * point[axes.from[axis]] / frame.voxel_size, -farthest, farthest);
        }
        return position;
    }

    /// Holds all points that count for the results in a box.
    [[nodiscard]] Box reach_of(const Box& box) const;

    /// Turns the first outputs of a site into the values that users get.
    void present(std::span<float> outputs) const;

private:
    std::optional<std::size_t> direction_;  ///< The first of three values.
};

}  // namespace pointcl::survey
