#include "io/e57_file.hpp"

#include <fmt/core.h>

#include "io/clouds.hpp"
#include "io/e57_pages.hpp"

namespace pointcl::test {
namespace {

constexpr std::size_t header_bytes = 48;

std::uint64_t physical(std::size_t logical) {
    return logical + logical / 1020 * 4;
}

std::string packet(std::uint8_t kind, std::string body) {
    body.resize((body.size() + 3) / 4 * 4);
    REQUIRE(body.size() + 4 <= 65536);
    return little_endian(kind, std::uint8_t{}, static_cast<std::uint16_t>(body.size() + 3)) + body;
}

/// An index packet and an empty one lie among the data packets.
std::string packets(const E57File& file, std::vector<E57Stream> streams) {
    std::string all;
    for (bool first = true;; first = false) {
        std::string sizes = little_endian(static_cast<std::uint16_t>(streams.size()));
        std::string parts;
        for (E57Stream& stream : streams) {
            const bool waits = file.stream_after_stream && !parts.empty();
            const std::size_t size = waits ? 0 : std::min(file.part_bytes, stream.bytes.size());
            sizes += little_endian(static_cast<std::uint16_t>(size));
            parts += stream.bytes.substr(0, size);
            stream.bytes.erase(0, size);
        }
        if (parts.empty()) return all;
        all += packet(1, sizes + parts);
        if (first) all += packet(2, "") + packet(0, std::string(28, '\1'));
    }
}

}  // namespace

E57Stream e57_floats(const std::string& name, const std::vector<double>& values, bool single) {
    E57Stream stream{fmt::format(R"(<{} type="Float"{}/>)", name, single ? R"( precision="single")" : "")};
    for (const double value : values)
        stream.bytes += single ? little_endian(static_cast<float>(value)) : little_endian(value);
    return stream;
}

E57Stream e57_integers(const std::string& name, const std::vector<std::int64_t>& values, std::int64_t minimum,
                       std::int64_t maximum, const std::string& scaling) {
    E57Stream stream{fmt::format(R"(<{} type="{}Integer" minimum="{}" maximum="{}" {}/>)", name,
                                 scaling.empty() ? "" : "Scaled", minimum, maximum, scaling)};
    const auto above_minimum = [&](std::int64_t value) {
        return static_cast<std::uint64_t>(value) - static_cast<std::uint64_t>(minimum);
    };
    std::size_t bit = 0;
    for (const std::int64_t value : values) {
        for (int place = 0; place < 64 && above_minimum(maximum) >> place != 0; ++place, ++bit) {
            if (bit % 8 == 0) stream.bytes += '\0';
            if (above_minimum(value) >> place & 1)
                stream.bytes.back() = static_cast<char>(stream.bytes.back() | 1 << bit % 8);
        }
    }
    return stream;
}

E57Scan E57Scan::of(const std::vector<double>& xyz) {
    E57Scan scan{xyz.size() / 3};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        std::vector<double> values;
        for (std::size_t i = axis; i < xyz.size(); i += 3) values.push_back(xyz[i]);
        scan.streams.push_back(e57_floats(fmt::format("cartesian{}", "XYZ"[axis]), values));
    }
    return scan;
}

std::string E57File::bytes() const {
    std::string sections;
    std::string text =
        R"(<?xml version="1.0" encoding="UTF-8"?><e57Root type="Structure"><data3D type="Vector">)";
    for (const E57Scan& scan : scans) {
        const std::size_t start = header_bytes + sections.size();
        const std::string data = packets(*this, scan.streams);
        sections += little_endian(std::uint64_t{1}, std::uint64_t{32 + data.size()}, physical(start + 32),
                                  std::uint64_t{}) +
                    data;
        text +=
            fmt::format(R"(<vectorChild type="Structure">{}<points type="CompressedVector" fileOffset="{}" )"
                        R"(recordCount="{}"><prototype type="Structure">)",
                        scan.xml, physical(start), scan.count);
        for (const E57Stream& stream : scan.streams) text += stream.xml;
        text += R"(</prototype><codecs type="Vector"/></points></vectorChild>)";
    }
    text += "</data3D>" + xml + "</e57Root>";
    if (edit) edit(text, sections);

    const std::size_t xml_start = header_bytes + sections.size();
    const std::uint64_t size = (xml_start + text.size() + 1019) / 1020 * 1024;
    const std::string logical =
        "ASTM-E57" +
        little_endian(1U, 0U, size, physical(xml_start), std::uint64_t{text.size()}, std::uint64_t{1024}) +
        sections + text;
    std::string file;
    for (std::size_t at = 0; at < logical.size(); at += 1020) file.append(logical, at, 1020).append(4, '\0');
    seal_e57_pages(file);
    return file;
}

}  // namespace pointcl::test
