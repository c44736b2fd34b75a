#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include <pointcl/picture.hpp>

namespace pointcl::survey {

/// An entry of the picture's palette: greys from paper to black, the map's two, then the colour ramp at
/// each opacity over the empty map.
using Ink = std::uint8_t;
using Rgb = std::array<std::uint8_t, 3>;

namespace ink {

constexpr int greys = 32;
constexpr int ramp_steps = 74;
constexpr int opacities = 3;

constexpr Ink paper = 0;
constexpr Ink faint_text = 21;
constexpr Ink text = 29;
constexpr Ink empty_map = greys;
constexpr Ink grid = greys + 1;
constexpr Ink first_of_ramp = greys + 2;
static_assert(first_of_ramp + ramp_steps * opacities <= 256);

/// The solid colour at a position from 0 (thin) to 1 (dense), or at the nearer end.
inline Ink of_ramp(double position) {
    return first_of_ramp + static_cast<Ink>(std::clamp(position * ramp_steps, 0.0, ramp_steps - 1.0));
}

/// A solid colour of the ramp at `opacity`, from 1 to `opacities`.
inline Ink faded(Ink solid, int opacity) {
    return static_cast<Ink>(solid + (opacities - opacity) * ramp_steps);
}

}  // namespace ink

std::vector<Rgb> colours_of_inks(const PictureOptions& options);

}  // namespace pointcl::survey
