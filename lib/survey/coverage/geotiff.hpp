#pragma once

#include <exception>
#include <memory>

#include <pointcl/io.hpp>

struct tiff;

namespace pointcl::survey {

/// A GeoTIFF of one float32 band, written tile by tile. Nothing appears at the path before `commit`.
class GeoTiff {
public:
    static constexpr std::uint32_t tile_side = 128;
    static constexpr float no_data = -1;

    struct Layout {
        std::uint32_t width;
        std::uint32_t height;
        std::array<double, 2> corner;  ///< The north-western one.
        std::array<double, 2> cell;
        const Crs& crs;
        const std::string& description;
    };

    GeoTiff(const std::filesystem::path& path, const Layout& layout);
    GeoTiff(const GeoTiff&) = delete;
    GeoTiff& operator=(const GeoTiff&) = delete;

    void write_tile(std::uint32_t column, std::uint32_t row, std::span<float> values);
    void commit();

private:
    void open(bool is_big);
    void write_crs(const Crs& crs);
    void require(bool worked) const;

    std::filesystem::path path_;
    io::OutputFile file_;
    std::uint64_t position_ = 0;
    std::exception_ptr fault_;  ///< It cannot be thrown through libtiff.
    std::unique_ptr<tiff, void (*)(tiff*)> tiff_{nullptr, nullptr};
};

}  // namespace pointcl::survey
