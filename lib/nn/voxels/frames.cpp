#include <cmath>

#include <fmt/ranges.h>

#include <pointcl/voxels.hpp>

#include "nn/lattice/collect.hpp"
#include "nn/sparse/rules.hpp"
#include "runtime/array.hpp"

namespace pointcl {
namespace nn {
namespace {

SiteGrid checked_for_film(const Array& frames, float threshold, const SiteGrid& grid) {
    SiteGrid checked = checked_grid(grid);
    if (grid.size.empty() || grid.lattice != Lattice::cubic)
        fail(ErrorCode::invalid_argument, "a film needs a cubic grid with a size");
    if (frames.type() != DataType::float32 || frames.shape().size() != grid.dimensions + 1) {
        constexpr std::array<std::string_view, 3> pixels{"W", "H, W", "D, H, W"};
        fail(ErrorCode::invalid_argument, "in {} dimensions the frames must be float32 [T, {}, C], not {} {}",
             grid.dimensions, pixels[grid.dimensions - 2], name_of(frames.type()), frames.shape());
    }
    if (!(threshold >= 0))
        fail(ErrorCode::invalid_argument, "the threshold must be 0 or more, not {}", threshold);
    return checked;
}

/// Where the differences of a film lie in a grid.
struct Film {
    Int4 pitch{};  ///< The pixels of one step along each axis.
    Int4 shift{};  ///< From a pixel to its site.
    std::size_t frame_pixels = 0;
    SiteBox box;
    std::size_t volume = 0;
};

Film place_film(const Shape& shape, const SiteGrid& grid) {
    Film film{.box = {all_slots(0), all_slots(0)}, .volume = 1};
    std::size_t pitch = 1;
    for (std::size_t axis = grid.dimensions, slot = 3; axis-- > 0; --slot) {
        const int length = static_cast<int>(shape[axis]) - (axis == 0);
        film.pitch[slot] = static_cast<std::int32_t>(pitch);
        film.shift[slot] = (grid.size[axis] - length) >> 1;
        film.box.low[slot] = std::max(film.shift[slot], 0);
        film.box.high[slot] = std::min(film.shift[slot] + length, grid.size[axis]) - 1;
        film.volume *= std::min(length, grid.size[axis]);
        film.frame_pixels = pitch;
        pitch *= shape[axis];
    }
    return film;
}

}  // namespace
}  // namespace nn

Voxels frame_differences(const Array& frames, float threshold, const SiteGrid& grid) {
    const SiteGrid checked =
        nn::on_behalf_of("frame_differences", [&] { return nn::checked_for_film(frames, threshold, grid); });
    const std::size_t channels = frames.shape().back(), pixels = channels ? frames.size() / channels : 0;
    require_int32_rows(pixels, "frame_differences");
    const nn::Film film = pixels ? nn::place_film(frames.shape(), checked) : nn::Film{};
    const Context& context = context_of(frames);
    Runtime& runtime = runtime_of(context);
    return runtime.stage("voxels", [&] {
        constexpr std::string_view file = "nn/voxels/frames.cl";
        const Buffer values = device_buffer(frames);
        const nn::SiteTable table =
            nn::collect_sites(runtime, {.file = file,
                                        .kernel = "find_changes",
                                        .items = film.volume,
                                        .arguments = {values, film.pitch, film.frame_pixels, channels,
                                                      film.shift, threshold, film.volume},
                                        .expected = film.volume,
                                        .box = film.box});
        const Shape shape{table.rows.count, channels};
        const Buffer features = runtime.allocate(byte_size(DataType::float32, shape));
        runtime.launch(runtime.kernel({file, "-DWIDE=0"}, "take_changes"), shape[0],
                       {values, film.pitch, film.frame_pixels, channels, film.shift, threshold,
                        table.rows.sites, shape[0], features});
        return Voxels{nn::make_sites(context, checked, table),
                      make_array({context, DataType::float32, shape, features})};
    });
}

}  // namespace pointcl
