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

    /// Hills as high as a hall, so that a bare hilltop is not taken for a roof.
    void raise_hills(Random& random);

    Vector3 operator()(const Vector3& point) const;

private:
    struct Wave {
        double x = 0, y = 0, phase = 0, height = 0;
    };

    void make_waves(Random& random, double longest, double least_slope, double most_slope);

    double angle_, cos_ = std::cos(angle_), sin_ = std::sin(angle_);
    double mirror_, scale_, stretch_;
    Vector3 shift_;
    Vector3 slope_{};
    std::array<Wave, 2> waves_{};
};

/// A made-up smooth surface: a hall's wide roof, or a bare field. A network that has seen no such roof takes
/// it for ground, and one that has seen no such field takes that for a roof.
class Slab {
public:
    Slab(Random& random, double voxel_size);

    [[nodiscard]] bool is_hall() const { return is_hall_; }

    /// How far above the ground a pulse towards this point would strike it, if at all.
    std::optional<double> height_at(const Vector3& point, Random& random) const;

private:
    bool is_hall_;
    double half_width_, half_length_;
    double x_, y_;
    double eaves_, pitch_;
    double wall_chance_;
};

}  // namespace pointcl::survey
