#include "survey/coverage/raster.hpp"

#include "core/fail.hpp"
#include "survey/coverage/geotiff.hpp"
#include "survey/coverage/plan_cells.hpp"

namespace pointcl::survey {

void write_raster(const std::filesystem::path& path, const CountGrid& grid, const Ground& ground,
                  const io::Units& units, const Crs& crs, const std::string& description) {
    constexpr std::int64_t tile = GeoTiff::tile_side;
    const double side = grid.side();
    const Box box = ground.area > 0 ? ground.box : Box{};
    const std::int64_t west = cell_of(box.min[0] / side), north = cell_of(box.max[1] / side),
                       width = cell_of(box.max[0] / side) - west + 1,
                       height = north - cell_of(box.min[1] / side) + 1;
    const double tiles =
        std::ceil(static_cast<double>(width) / tile) * std::ceil(static_cast<double>(height) / tile);
    if (tiles > 0x1p20) {
        fail(ErrorCode::invalid_argument,
             "{}: a raster of {} x {} cells is too large; judge the survey in parts", path.string(), width,
             height);
    }
    GeoTiff file(path, {.width = static_cast<std::uint32_t>(width),
                        .height = static_cast<std::uint32_t>(height),
                        .corner = {static_cast<double>(west) * side / units.scale[0],
                                   static_cast<double>(north + 1) * side / units.scale[1]},
                        .cell = {side / units.scale[0], side / units.scale[1]},
                        .crs = crs,
                        .description = description});
    std::vector<float> values;
    std::vector<CountGrid::Cell> cells;
    for (std::int64_t top = 0; top < height; top += tile) {
        std::vector<CellRun> on_ground;
        for (std::int64_t y = north - top; y > north - top - tile && ground.area > 0; --y)
            std::ranges::copy(cells_in(ground.cut_at((static_cast<double>(y) + 0.5) * side), y, 0, side),
                              std::back_inserter(on_ground));
        for (std::int64_t left = west; left < west + width; left += tile) {
            // Not all programs read a file that leaves tiles out, so only a vast one does.
            const auto is_near = [&](const CellRun& run) {
                return run.begin <= left + tile && run.end >= left;
            };
            if (tiles > 0x1p14 && std::ranges::none_of(on_ground, is_near)) continue;
            values.assign(tile * tile, GeoTiff::no_data);
            for (const auto& [y, begin, end] : on_ground) {
                for (std::int64_t x = std::max(begin, left); x < std::min(end, left + tile); ++x)
                    values[(north - top - y) * tile + x - left] = 0;
            }
            for (std::int64_t row = 0; row < tile; ++row) {
                grid.read({north - top - row, left, left + tile}, cells);
                for (std::int64_t x = 0; x < tile; ++x) {
                    if (cells[x].count > 0)
                        values[row * tile + x] = static_cast<float>(cells[x].count / side / side);
                }
            }
            file.write_tile(static_cast<std::uint32_t>(left - west), static_cast<std::uint32_t>(top), values);
        }
    }
    file.commit();
}

}  // namespace pointcl::survey
