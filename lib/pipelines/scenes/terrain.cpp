#include "pipelines/scenes/terrain.hpp"

namespace pointcl::survey {
namespace {

template <class Use>
void for_window(const CellNumbers& squares, std::uint32_t middle, std::int64_t radius, const Use& use) {
    const GridCell& at = squares[middle];
    for (std::int64_t x = at[0] - radius; x <= at[0] + radius; ++x) {
        for (std::int64_t y = at[1] - radius; y <= at[1] + radius; ++y) {
            if (const std::uint32_t square = squares.find({x, y, 0}); square != CellNumbers::none)
                use(square);
        }
    }
}

constexpr std::int64_t reach_at(std::size_t scale) {
    return static_cast<std::int64_t>((2 * scale + 3) << (scale + 1));
}

static_assert(Terrain::reach == reach_at(Terrain::scales - 1));

}  // namespace

void Terrain::Scale::add(const GridCell& square, double z) {
    const auto [number, is_new] = squares.add(square);
    if (is_new) lowest.push_back(z);
    lowest[number] = std::min(lowest[number], z);
}

void Terrain::add(const Vector3& position, double distance) {
    std::size_t finest = 0;
    while (finest + 1 < scales && distance > static_cast<double>(reach_at(finest))) ++finest;
    const GridCell cell = cell_at(position);
    scales_[finest].add({cell[0] >> (finest + 1), cell[1] >> (finest + 1), 0}, position[2]);
}

std::size_t Terrain::bytes() const {
    constexpr std::size_t per_square = 80;  // with its share of the coarser scales
    std::size_t squares = 0;
    for (const Scale& scale : scales_) squares += scale.squares.size();
    return squares * per_square;
}

void Terrain::close() {
    for (std::size_t s = 0; s < scales; ++s) {
        Scale& scale = scales_[s];
        scale.opened = scale.eroded = std::vector<double>(scale.lowest.size(), NAN);
        for (std::size_t i = 0; s + 1 < scales && i < scale.lowest.size(); ++i)
            scales_[s + 1].add(square_of(scale.squares[i], 2), scale.lowest[i]);
    }
    is_closed_ = true;
}

std::array<double, Terrain::scales> Terrain::levels_under(const GridCell& cell) {
    if (!is_closed_) close();
    std::array<double, scales> levels{};
    for (std::size_t s = 0; s < scales; ++s) {
        Scale& scale = scales_[s];
        const auto radius = static_cast<std::int64_t>(s + 1);
        const std::uint32_t own = scale.squares.find({cell[0] >> radius, cell[1] >> radius, 0});
        double& opened = scale.opened[own];
        if (std::isnan(opened)) {
            for_window(scale.squares, own, radius, [&](std::uint32_t near) {
                double& eroded = scale.eroded[near];
                if (std::isnan(eroded)) {
                    for_window(scale.squares, near, radius,
                               [&](std::uint32_t far) { eroded = std::fmin(eroded, scale.lowest[far]); });
                }
                opened = std::fmax(opened, eroded);
            });
        }
        levels[s] = opened;
    }
    return levels;
}

}  // namespace pointcl::survey
