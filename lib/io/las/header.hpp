#pragma once

#include <array>
#include <cstdint>

#include <pointcl/point_view.hpp>

#include "io/bytes.hpp"

/// The public header block of ASPRS LAS 1.0 to 1.4.
namespace pointcl::io::las::header {

constexpr TextSlot signature{0, 4};
constexpr Slot<std::uint16_t> encoding{6};
constexpr Slot<std::uint8_t> major_version{24};
constexpr Slot<std::uint8_t> minor_version{25};
constexpr TextSlot system{26, 32};
constexpr TextSlot software{58, 32};
constexpr Slot<std::uint16_t> day{90};
constexpr Slot<std::uint16_t> year{92};
constexpr Slot<std::uint16_t> size{94};
constexpr Slot<std::uint32_t> points_start{96};
constexpr Slot<std::uint32_t> vlr_count{100};
constexpr Slot<std::uint8_t> format{104};
constexpr Slot<std::uint16_t> record_size{105};
constexpr Slot<std::uint32_t> legacy_count{107};
constexpr Slot<std::array<std::uint32_t, 5>> legacy_by_return{111};
constexpr Slot<Vector3> scale{131};
constexpr Slot<Vector3> offset{155};
constexpr Slot<std::array<double, 6>> box{179};  // max x, min x, max y, ...
// From 1.3:
constexpr Slot<std::uint64_t> waveforms_start{227};
// From 1.4:
constexpr Slot<std::uint64_t> evlrs_start{235};
constexpr Slot<std::uint32_t> evlr_count{243};
constexpr Slot<std::uint64_t> count{247};
constexpr Slot<std::array<std::uint64_t, 15>> by_return{255};

// Bits of `encoding`:
constexpr std::uint16_t waveforms_inside = 2;
constexpr std::uint16_t waveforms_outside = 4;
constexpr std::uint16_t crs_is_wkt = 16;
// Bits of `format`; the earliest LASzip set the lower one.
constexpr std::uint8_t compressed = 0x80;
constexpr std::uint8_t compression_bits = 0xC0;

constexpr std::size_t size_of_version(int minor) {
    return minor >= 4 ? 375 : minor == 3 ? 235 : 227;
}

/// A 1.4 header that is otherwise zero.
inline Bytes blank() {
    Bytes bytes(size_of_version(4));
    signature.set(bytes, "LASF");
    major_version.set(bytes, 1);
    minor_version.set(bytes, 4);
    size.set(bytes, size_of_version(4));
    return bytes;
}

}  // namespace pointcl::io::las::header
