#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include <pointcl/error.hpp>
#include <pointcl/export.hpp>
#include <pointcl/io.hpp>
#include <pointcl/point_view.hpp>

/// PNG pictures of one value per point. Red always means thin. Nothing here needs a device.
namespace pointcl::survey {

enum class Palette {
    red_green,     ///< Red, yellow, green.
    colour_blind,  ///< Red, yellow, blue.
};

enum class Projection {
    top,       ///< The plan: x across, y up.
    front,     ///< x across, z up.
    side,      ///< y across, z up.
    panorama,  ///< All around the scanner: bearing across, elevation up.
};

/// Text is UTF-8; other bytes show as a replacement mark.
struct PictureOptions {
    std::string title;          ///< Such as the file's name.
    std::string quantity;       ///< The legend's heading, such as "Surface density (k = 10)".
    std::string unit;           ///< The unit of the values, such as "points/m²".
    bool high_is_thin = false;  ///< True for spacing, false for density.
    Palette palette = Palette::red_green;
    io::Units units;          ///< How coordinates become lengths, for the scale bar.
    std::size_t size = 1200;  ///< Pixels along the map's longer side, from 400 to 8000.
    Projection projection = Projection::top;
    std::optional<Vector3> scanner;  ///< Where it stood, in the points' coordinates. A panorama needs it.
    /// For signed values: a linear scale with white at zero, blue below and orange above, in any palette.
    bool diverging = false;
};

/// A picture with a legend, drawn batch by batch in bounded memory. Pass points as the file stores them,
/// not scaled to metres: the axes show these numbers.
class POINTCL_API Picture {
public:
    /// The sample, which may be the whole cloud, fixes the frame and the colour scale. It is not drawn.
    Picture(const PointView& sample, std::span<const float> values, const PictureOptions& options = {});
    Picture(Picture&&) noexcept;
    Picture& operator=(Picture&&) noexcept;
    ~Picture();

    /// Draws points, one value each. Invalid points and NaN values are skipped.
    void add(const PointView& points, std::span<const float> values);

    /// Writes a PNG of what has been added. The file appears whole or not at all.
    void write(const std::filesystem::path& path) const;

private:
    struct Impl;
    std::unique_ptr<Impl> impl_;
};

POINTCL_API void write_picture(const std::filesystem::path& path, const PointView& points,
                               std::span<const float> values, const PictureOptions& options = {});

}  // namespace pointcl::survey
