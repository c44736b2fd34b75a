#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "io/clouds.hpp"

/// LAS files built and taken apart straight from the standard's tables, with no code from the library.
namespace pointcl::test {

template <class T>
T get(const std::string& bytes, std::size_t at) {
    T value{};
    REQUIRE(at + sizeof(T) <= bytes.size());
    std::memcpy(&value, &bytes[at], sizeof(T));
    return value;
}

template <class T>
void put(std::string& bytes, std::size_t at, T value) {
    REQUIRE(at + sizeof(T) <= bytes.size());
    std::memcpy(&bytes[at], &value, sizeof(T));
}

struct Vlr {
    std::string user;
    std::uint16_t id = 0;
    std::string payload;

    bool operator==(const Vlr&) const = default;
};

constexpr std::array<std::size_t, 11> standard_sizes{20, 28, 26, 34, 57, 63, 30, 36, 38, 59, 67};

struct LasFile {
    int minor = 4;
    int format = 0;
    std::uint16_t encoding = 0;
    Vector3 scale{0.01, 0.001, 0.00025};
    Vector3 offset{500'000, 5'000'000, -12.5};
    std::vector<Vlr> vlrs;
    std::string padding;
    std::vector<std::string> records;
    std::vector<Vlr> evlrs;

    /// Records of seeded random bytes.
    static LasFile random(int minor, int format, std::size_t points, std::size_t extra_bytes = 0);
    /// Leaves `records` empty if they are compressed.
    static LasFile parse(const std::string& bytes);

    /// The header's box is all zero.
    [[nodiscard]] std::string bytes() const;
    [[nodiscard]] Numbers xyz() const;
    [[nodiscard]] Cloud read(const io::ReadOptions& options = {}) const;
};

/// One entry of the extra-bytes VLR.
std::string descriptor(const std::string& name, std::uint8_t type, const std::string& description = {});

Vlr extra_bytes_vlr(const std::string& descriptors);
Vlr wkt_vlr(const std::string& wkt);
/// Each pair is a key and its value.
Vlr geo_keys_vlr(const std::vector<std::array<std::uint16_t, 2>>& keys);

/// UTM zone 10 north on WGS 84, with that `UNIT[...]`.
std::string utm_wkt(const std::string& unit = R"(UNIT["metre",1])");

/// The file names that this build can write.
inline Names output_names() {
    return POINTCL_HAS_LASZIP ? Names{"out.las", "out.laz"} : Names{"out.las"};
}

/// Writes `cloud` under that name and takes the file apart. The records of LAZ come by way of LAS.
LasFile written(const std::string& name, const Cloud& cloud, const io::WriteOptions& options = {});

}  // namespace pointcl::test
