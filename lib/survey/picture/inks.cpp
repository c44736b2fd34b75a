#include "survey/picture/inks.hpp"

#include <cmath>

namespace pointcl::survey {
namespace {

using Ramp = std::array<Rgb, 5>;

constexpr Ramp red_green{{{228, 30, 38}, {250, 134, 44}, {253, 230, 96}, {140, 204, 78}, {18, 152, 74}}};
constexpr Ramp red_blue{{{228, 44, 30}, {250, 146, 56}, {253, 240, 170}, {126, 194, 230}, {44, 112, 218}}};
// Without red, which means thin.
constexpr Ramp blue_orange{
    {{40, 104, 216}, {136, 186, 240}, {246, 246, 242}, {252, 196, 104}, {214, 122, 8}}};

// Dark, because yellow dots vanish on white.
constexpr Rgb empty_map{30, 33, 39};
constexpr Rgb grid{54, 58, 66};

Rgb mix(const Rgb& from, const Rgb& to, double share) {
    Rgb mixed{};
    for (std::size_t i = 0; i < 3; ++i) {
        mixed[i] = static_cast<std::uint8_t>(std::lround(from[i] + share * (to[i] - from[i])));
    }
    return mixed;
}

}  // namespace

std::vector<Rgb> colours_of_inks(const PictureOptions& options) {
    std::vector<Rgb> colours(256);
    for (int grey = 0; grey < ink::greys; ++grey) {
        colours[grey] = mix({255, 255, 255}, {0, 0, 0}, grey / (ink::greys - 1.0));
    }
    colours[ink::empty_map] = empty_map;
    colours[ink::grid] = grid;
    const Ramp& ramp = options.diverging                          ? blue_orange
                       : options.palette == Palette::colour_blind ? red_blue
                                                                  : red_green;
    for (int step = 0; step < ink::ramp_steps; ++step) {
        const double position = step / (ink::ramp_steps - 1.0) * static_cast<double>(ramp.size() - 1);
        const std::size_t below = std::min(static_cast<std::size_t>(position), ramp.size() - 2);
        const Rgb solid = mix(ramp[below], ramp[below + 1], position - static_cast<double>(below));
        for (int opacity = 1; opacity <= ink::opacities; ++opacity) {
            colours[ink::faded(static_cast<Ink>(ink::first_of_ramp + step), opacity)] =
                mix(empty_map, solid, static_cast<double>(opacity) / ink::opacities);
        }
    }
    return colours;
}

}  // namespace pointcl::survey
