#include "survey/picture/options.hpp"

#include "core/fail.hpp"
#include "survey/picture/sample.hpp"

namespace pointcl::survey {

void check_picture_options(const PictureOptions& options) {
    constexpr std::size_t min_size = 400;
    constexpr std::size_t max_size = 8000;
    constexpr double max_unit_scale = 1e12;
    if (options.size < min_size || options.size > max_size) {
        fail(ErrorCode::invalid_argument, "picture: the size is {} pixels, but must be from {} to {}",
             options.size, min_size, max_size);
    }
    for (const double scale : options.units.scale) {
        if (!(scale >= 1 / max_unit_scale && scale <= max_unit_scale)) {
            fail(ErrorCode::invalid_argument,
                 "picture: the unit's scale is {}, but must be from {:g} to {:g}", scale, 1 / max_unit_scale,
                 max_unit_scale);
        }
    }
    if (options.projection != Projection::panorama) return;
    if (!options.scanner)
        fail(ErrorCode::invalid_argument, "picture: a panorama needs the scanner's position");
    if (const auto [x, y, z] = *options.scanner; !vectors::is_finite(*options.scanner)) {
        fail(ErrorCode::invalid_argument, "picture: the scanner's position is {} {} {}, but must be finite",
             x, y, z);
    }
}

}  // namespace pointcl::survey
