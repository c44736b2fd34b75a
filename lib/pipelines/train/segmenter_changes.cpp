#include "pipelines/train/segmenter_changes.hpp"

#include <numbers>

namespace pointcl::survey {

using std::numbers::pi;

double log_uniform(Random& random, double low, double high) {
    return std::exp(random.uniform(std::log(low), std::log(high)));
}

Distortion::Distortion(Random& random, bool is_country)
    : angle_(random.uniform(0, 2 * pi)),
      mirror_(random.chance(0.5) ? -1 : 1),
      scale_(log_uniform(random, 0.8, 1.25)),
      stretch_(is_country ? log_uniform(random, 0.8, random.chance(0.3) ? 2.5 : 1.25) : 1),
      shift_{random.uniform(0, 64), random.uniform(0, 64), random.uniform(0, 64)} {
    if (!is_country || random.chance(0.4)) return;
    const double slope = 0.8 * std::pow(random.uniform(), 2), downhill = random.uniform(0, 2 * pi);
    slope_ = {slope * std::cos(downhill), slope * std::sin(downhill)};
    make_waves(random, 400, 0, 0.4);
}

void Distortion::raise_hills(Random& random) {
    make_waves(random, 800, 0.03, 0.2);
}

void Distortion::make_waves(Random& random, double longest, double least_slope, double most_slope) {
    for (Wave& wave : waves_) {
        const double rate = 2 * pi / log_uniform(random, longest / 8, longest),
                     way = random.uniform(0, 2 * pi);
        const double slope = std::lerp(least_slope, most_slope, std::pow(random.uniform(), 2));
        wave = {rate * std::cos(way), rate * std::sin(way), random.uniform(0, 2 * pi), slope / rate};
    }
}

Vector3 Distortion::operator()(const Vector3& point) const {
    const double x = scale_ * (cos_ * point[0] - sin_ * point[1]) * mirror_;
    const double y = scale_ * (sin_ * point[0] + cos_ * point[1]);
    double z = scale_ * stretch_ * point[2] + slope_[0] * x + slope_[1] * y;
    for (const Wave& wave : waves_) {
        if (wave.height > 0) z += wave.height * std::sin(wave.x * x + wave.y * y + wave.phase);
    }
    return {x + shift_[0], y + shift_[1], z + shift_[2]};
}

Slab::Slab(Random& random, double voxel_size)
    : is_hall_(random.chance(0.6)),
      half_width_((is_hall_ ? log_uniform(random, 10, 50) : random.uniform(90, 200)) / 2 / voxel_size),
      half_length_(half_width_ * random.uniform(1, 2.5)),
      x_(half_width_ * random.uniform(-1.1, 1.1)),
      y_(half_length_ * random.uniform(-1, 1)),
      eaves_(is_hall_ ? log_uniform(random, 4, 16) / voxel_size : 0),
      pitch_(is_hall_ && random.chance(0.4) ? random.uniform(0, 0.3) : 0),
      wall_chance_(random.chance(0.3) ? 0 : random.uniform(0, 0.5)) {}

std::optional<double> Slab::height_at(const Vector3& point, Random& random) const {
    const double across = half_width_ - std::abs(point[0] - x_),
                 along = half_length_ - std::abs(point[1] - y_);
    if (across < 0 || along < 0) return {};
    const double roof = eaves_ + pitch_ * across;
    const bool is_wall = std::min(across, along) < 0.7 && random.chance(wall_chance_);
    return is_wall ? roof * random.uniform(0.1, 1) : roof;
}

}  // namespace pointcl::survey
