#include "survey/coverage/geotiff.hpp"

#include <geotiffio.h>
#include <xtiffio.h>

#include "core/fail.hpp"
#include "io/crs/plan.hpp"

namespace pointcl::survey {

GeoTiff::GeoTiff(const std::filesystem::path& path, const Layout& layout) : path_(path), file_(path) {
    if (!file_.can_overwrite())
        fail(ErrorCode::invalid_argument, "{}: a GeoTIFF must be a file", path.string());
    open(std::uint64_t{layout.width} * layout.height * sizeof(float) > UINT32_MAX / 2);
    const auto set = [&](std::uint32_t tag, auto... values) {
        require(TIFFSetField(tiff_.get(), tag, values...));
    };
    set(TIFFTAG_IMAGEWIDTH, layout.width);
    set(TIFFTAG_IMAGELENGTH, layout.height);
    set(TIFFTAG_TILEWIDTH, tile_side);
    set(TIFFTAG_TILELENGTH, tile_side);
    set(TIFFTAG_SAMPLESPERPIXEL, 1);
    set(TIFFTAG_BITSPERSAMPLE, 32);
    set(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_IEEEFP);
    set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    set(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    set(TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
    set(TIFFTAG_ZIPQUALITY, 1);
    set(TIFFTAG_IMAGEDESCRIPTION, layout.description.c_str());
    const std::array scale{layout.cell[0], layout.cell[1], 0.0};
    const std::array tie{0.0, 0.0, 0.0, layout.corner[0], layout.corner[1], 0.0};
    set(TIFFTAG_GEOPIXELSCALE, 3, scale.data());
    set(TIFFTAG_GEOTIEPOINTS, 6, tie.data());
    static std::string name = "GDALNoDataValue";
    const TIFFFieldInfo field{TIFFTAG_GDAL_NODATA, -1, -1, TIFF_ASCII, FIELD_CUSTOM, 1, 0, name.data()};
    require(TIFFMergeFieldInfo(tiff_.get(), &field, 1) == 0);
    set(TIFFTAG_GDAL_NODATA, fmt::format("{}", no_data).c_str());
    write_crs(layout.crs);
}

void GeoTiff::open(bool is_big) {
    const TIFFReadWriteProc write = [](thandle_t handle, void* data, tmsize_t size) -> tmsize_t {
        GeoTiff& self = *static_cast<GeoTiff*>(handle);
        try {
            const std::span bytes(static_cast<const std::byte*>(data), size);
            if (self.position_ > self.file_.size())
                self.file_.append(std::vector<std::byte>(self.position_ - self.file_.size()));
            self.position_ < self.file_.size() ? self.file_.overwrite(self.position_, bytes)
                                               : self.file_.append(bytes);
        } catch (...) {
            self.fault_ = std::current_exception();  // if libtiff knew, it would print
        }
        self.position_ += size;
        return size;
    };
    const TIFFSeekProc seek = [](thandle_t handle, toff_t offset, int from) -> toff_t {
        GeoTiff& self = *static_cast<GeoTiff*>(handle);
        return self.position_ = offset + (from == SEEK_END   ? self.file_.size()
                                          : from == SEEK_CUR ? self.position_
                                                             : 0);
    };
    tiff_ = {
        XTIFFClientOpen(
            "raster", is_big ? "w8" : "w", this, [](thandle_t, void*, tmsize_t) -> tmsize_t { return 0; },
            write, seek, [](thandle_t) { return 0; },
            [](thandle_t handle) -> toff_t { return static_cast<GeoTiff*>(handle)->file_.size(); }, nullptr,
            nullptr),
        XTIFFClose};
    require(tiff_ != nullptr);
}

void GeoTiff::write_crs(const Crs& crs) {
    const io::detail::PlanCrs plan = io::detail::plan_crs(crs);
    if (plan.wkt.empty() || crs.geographic) return;  // degrees are refused, so that CRS was wrong
    const std::unique_ptr<GTIF, void (*)(GTIF*)> keys(GTIFNew(tiff_.get()), GTIFFree);
    require(keys != nullptr);
    GTIFKeySet(keys.get(), GTRasterTypeGeoKey, TYPE_SHORT, 1, RasterPixelIsArea);
    GTIFKeySet(keys.get(), GTCitationGeoKey, TYPE_ASCII, 0, plan.name.c_str());
    if (plan.epsg && *plan.epsg < KvUserDefined) {
        GTIFKeySet(keys.get(), GTModelTypeGeoKey, TYPE_SHORT, 1, ModelTypeProjected);
        GTIFKeySet(keys.get(), ProjectedCSTypeGeoKey, TYPE_SHORT, 1, *plan.epsg);
    } else {
        // The way of ArcGIS and GDAL for a CRS that has no code.
        GTIFKeySet(keys.get(), GTModelTypeGeoKey, TYPE_SHORT, 1, KvUserDefined);
        GTIFKeySet(keys.get(), PCSCitationGeoKey, TYPE_ASCII, 0,
                   ("ESRI PE String = " + plan.esri_wkt).c_str());
    }
    require(GTIFWriteKeys(keys.get()));
}

void GeoTiff::require(bool worked) const {
    if (fault_) std::rethrow_exception(fault_);
    if (!worked) fail(ErrorCode::io, "{}: the GeoTIFF could not be made", path_.string());
}

void GeoTiff::write_tile(std::uint32_t column, std::uint32_t row, std::span<float> values) {
    require(TIFFWriteTile(tiff_.get(), values.data(), column, row, 0, 0) >= 0);
}

void GeoTiff::commit() {
    require(TIFFFlush(tiff_.get()));
    tiff_.reset();
    file_.commit();
}

}  // namespace pointcl::survey
