#pragma once

#include <array>
#include <optional>

#include <pointcl/point_view.hpp>

#include "survey/simulate/random.hpp"

/// Random changes to a segmenter's crop. Lengths are in voxels, from the crop's middle.
namespace pointcl::survey {

double log_uniform(Random& random, double low, double high);

/// Turns, mirrors and scales a crop, and lays open country on other hills.
class Distortion {
public:
    Distortion(Random& random, bool is_country);

    Vector3 operator()(const Vector3& point) const;

private:
    struct Wave {
        double x = 0, y = 0, phase = 0, height = 0;
    };

    double angle_, cos_ = std::cos(angle_), sin_ = std::sin(angle_);
    double mirror_, scale_, stretch_;
    Vector3 shift_;
    Vector3 slope_{};
    std::array<Wave, 2> waves_{};
};

/// A made-up building with a wide roof. Surveys have few, and a network that has seen none takes them for
/// ground.
class Hall {
public:
    Hall(Random& random, double voxel_size);

    /// How far above its floor a pulse towards this point would strike it, if at all.
    std::optional<double> height_at(const Vector3& point, Random& random) const;

private:
    double half_width_, half_length_;
    double x_, y_;
    double eaves_, pitch_;
    double wall_chance_;
};

}  // namespace pointcl::survey
