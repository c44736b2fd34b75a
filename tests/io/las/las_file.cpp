#include "io/las/las_file.hpp"

#include <random>

namespace pointcl::test {
namespace {

using std::uint16_t;
using std::uint32_t;
using std::uint64_t;
using std::uint8_t;

std::string padded(std::string text, std::size_t size) {
    text.resize(size);
    return text;
}

template <class Length>
std::string join(const std::vector<Vlr>& vlrs) {
    std::string bytes;
    for (const Vlr& vlr : vlrs) {
        bytes += padded("", 2) + padded(vlr.user, 16);
        bytes += little_endian(vlr.id, static_cast<Length>(vlr.payload.size()));
        bytes += padded("a description", 32) + vlr.payload;
    }
    return bytes;
}

/// Moves `at` past the records.
template <class Length>
std::vector<Vlr> split(const std::string& bytes, std::size_t& at, std::size_t count) {
    std::vector<Vlr> vlrs;
    while (vlrs.size() < count) {
        const std::string user = bytes.substr(at + 2, 16);
        const std::size_t start = at + 52 + sizeof(Length);
        vlrs.push_back({user.substr(0, user.find('\0')), get<uint16_t>(bytes, at + 18),
                        bytes.substr(start, get<Length>(bytes, at + 20))});
        at = start + vlrs.back().payload.size();
    }
    return vlrs;
}

}  // namespace

LasFile LasFile::random(int minor, int format, std::size_t points, std::size_t extra_bytes) {
    LasFile file{.minor = minor, .format = format};
    std::mt19937 generator(7);
    file.records.assign(points, padded("", standard_sizes.at(format) + extra_bytes));
    for (std::string& record : file.records) {
        for (char& byte : record) byte = static_cast<char>(generator());
    }
    return file;
}

LasFile LasFile::parse(const std::string& bytes) {
    LasFile file{bytes.at(25), bytes.at(104) & 63, get<uint16_t>(bytes, 6), get<Vector3>(bytes, 131),
                 get<Vector3>(bytes, 155)};
    std::size_t at = get<uint16_t>(bytes, 94);
    file.vlrs = split<uint16_t>(bytes, at, get<uint32_t>(bytes, 100));
    const std::size_t start = get<uint32_t>(bytes, 96);
    file.padding = bytes.substr(at, start - at);
    const std::size_t size = get<uint16_t>(bytes, 105);
    const std::size_t count = file.minor == 4 ? get<uint64_t>(bytes, 247) : get<uint32_t>(bytes, 107);
    for (std::size_t i = 0; i < count && bytes[104] == file.format; ++i) {
        file.records.push_back(bytes.substr(start + i * size, size));
    }
    if (file.minor == 4) {
        at = get<uint64_t>(bytes, 235);
        file.evlrs = split<uint64_t>(bytes, at, get<uint32_t>(bytes, 243));
    }
    return file;
}

std::string LasFile::bytes() const {
    std::string all = padded("LASF", minor == 4 ? 375 : minor == 3 ? 235 : 227);
    put(all, 6, encoding);
    put(all, 24, uint8_t{1});
    put(all, 25, static_cast<uint8_t>(minor));
    put(all, 94, static_cast<uint16_t>(all.size()));
    put(all, 100, static_cast<uint32_t>(vlrs.size()));
    put(all, 104, static_cast<uint8_t>(format));
    put(all, 105, static_cast<uint16_t>(records.empty() ? standard_sizes.at(format) : records[0].size()));
    if (format < 6) put(all, 107, static_cast<uint32_t>(records.size()));
    put(all, 131, scale);
    put(all, 155, offset);
    all += join<uint16_t>(vlrs) + padding;
    put(all, 96, static_cast<uint32_t>(all.size()));
    for (const std::string& record : records) all += record;
    if (encoding & 2) put<uint64_t>(all, 227, all.size());  // the first EVLR holds waveforms
    if (minor == 4) {
        put<uint64_t>(all, 235, evlrs.empty() ? 0 : all.size());
        put(all, 243, static_cast<uint32_t>(evlrs.size()));
        put<uint64_t>(all, 247, records.size());
    }
    return all + join<uint64_t>(evlrs);
}

Numbers LasFile::xyz() const {
    Numbers values;
    for (const std::string& record : records) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            values.push_back(get<std::int32_t>(record, 4 * axis) * scale[axis] + offset[axis]);
        }
    }
    return values;
}

Cloud LasFile::read(const io::ReadOptions& options) const {
    return read_as("in.las", bytes(), options);
}

std::string descriptor(const std::string& name, uint8_t type, const std::string& description) {
    return little_endian(uint16_t{0}, type, uint8_t{0}) + padded(name, 156) + padded(description, 32);
}

Vlr extra_bytes_vlr(const std::string& descriptors) {
    return {"LASF_Spec", 4, descriptors};
}

Vlr wkt_vlr(const std::string& wkt) {
    return {"LASF_Projection", 2112, wkt + '\0'};
}

Vlr geo_keys_vlr(const std::vector<std::array<uint16_t, 2>>& keys) {
    using Entry = std::array<uint16_t, 4>;
    std::string payload = little_endian(Entry{1, 1, 0, static_cast<uint16_t>(keys.size())});
    for (const auto& [key, value] : keys) payload += little_endian(Entry{key, 0, 1, value});
    return {"LASF_Projection", 34735, payload};
}

std::string utm_wkt(const std::string& unit) {
    return R"(PROJCS["Zone 10",GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],)"
           R"(PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433]],PROJECTION["Transverse_Mercator"],)"
           R"(PARAMETER["central_meridian",-123],PARAMETER["scale_factor",0.9996],)"
           R"(PARAMETER["false_easting",500000],)" +
           unit + "]";
}

LasFile written(const std::string& name, const Cloud& cloud, const io::WriteOptions& options) {
    const std::string bytes = written_as(name, cloud, options);
    LasFile file = LasFile::parse(bytes);
    if (name.ends_with(".laz")) {
        CHECK(std::erase_if(file.vlrs, [](const Vlr& vlr) { return vlr.user == "laszip encoded"; }) == 1);
        file.records = LasFile::parse(written_as("plain.las", read_as(name, bytes))).records;
    }
    return file;
}

}  // namespace pointcl::test
