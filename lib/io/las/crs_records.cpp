#include "io/las/crs_records.hpp"

#include <fmt/core.h>

#include "io/crs/crs.hpp"

namespace pointcl::io::las {
namespace {

constexpr RecordKind geo_keys_record{"LASF_Projection", 34735};
constexpr RecordKind geo_doubles_record{"LASF_Projection", 34736};
constexpr RecordKind geo_text_record{"LASF_Projection", 34737};
/// libLAS and PDAL leave a copy of the WKT here.
constexpr RecordKind liblas_wkt_record{"liblas", 2112};

template <class T>
std::vector<T> values_in(const Metadata& las, const RecordKind& kind) {
    const Record* record = las.find(kind);
    if (!record) return {};
    std::vector<T> values(record->payload.size() / sizeof(T));
    if (!values.empty()) std::memcpy(values.data(), record->payload.data(), values.size() * sizeof(T));
    return values;
}

GeoKeys geo_keys(const Metadata& las) {
    return {values_in<std::uint16_t>(las, geo_keys_record), values_in<double>(las, geo_doubles_record),
            values_in<char>(las, geo_text_record)};
}

}  // namespace

Crs read_crs(const Metadata& las, const Warn& warn) {
    std::array kinds{geo_keys_record, wkt_record, liblas_wkt_record};
    if (header::encoding.get(las.header) & header::crs_is_wkt) std::swap(kinds[0], kinds[1]);

    // The first record decides; the others fill in what it leaves open.
    Crs crs;
    std::string problem;
    for (const RecordKind& kind : kinds) {
        const Record* record = las.find(kind);
        if (!record || !crs.wkt.empty()) continue;
        try {
            const std::string text = TextSlot{0, record->payload.size()}.get(record->payload);
            Crs found = kind.id == geo_keys_record.id ? crs_from_geo_keys(geo_keys(las))
                                                      : crs_from_wkt(text, geo_keys(las));
            if (!crs.geographic && !crs.metres_per_unit) {
                if (found.name.empty()) found.name = crs.name;
                crs = std::move(found);
            } else if (found.geographic == crs.geographic) {
                crs.wkt = found.wkt;
            }
        } catch (const Error& error) {
            if (problem.empty()) problem = error.what();
        }
    }
    if (!problem.empty()) warn(fmt::format("a CRS record is ignored: {}", problem));
    return crs;
}

void write_crs(Metadata& las, const Crs& crs) {
    if (crs.wkt == las.crs.wkt && (!crs.name.empty() || las.crs.name.empty())) return;
    std::erase_if(las.records, [](const Record& record) {
        return record.user() == wkt_record.user || record.is(liblas_wkt_record);
    });
    if (crs.wkt.empty()) return;
    upgrade_to_1_4(las);  // older versions know only GeoTIFF keys
    header::encoding.set(las.header, header::encoding.get(las.header) | header::crs_is_wkt);
    const std::span with_zero(crs.wkt.c_str(), crs.wkt.size() + 1);
    las.records.push_back(Record::make(wkt_record, "OGC WKT", std::as_bytes(with_zero)));
}

}  // namespace pointcl::io::las
