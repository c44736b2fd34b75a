#include "io/e57/description.hpp"

#include <pugixml.hpp>

#include "core/fail.hpp"
#include "io/table/words.hpp"

namespace pointcl::io::e57 {
namespace {

constexpr std::size_t max_fields = 1024;
constexpr std::size_t max_name_bytes = 1024;
constexpr std::size_t max_xml_bytes = std::size_t{128} << 20;
constexpr int max_xml_depth = 64;

struct FileHeader {
    std::array<char, 8> signature;
    std::uint32_t major_version;
    std::uint32_t minor_version;
    std::uint64_t file_size;
    std::uint64_t xml_start;
    std::uint64_t xml_size;
    std::uint64_t page_size;
};

struct SectionHeader {
    static constexpr std::uint8_t compressed_vector = 1;

    std::uint8_t kind;
    alignas(8) std::uint64_t size;
    std::uint64_t data_start;
    std::uint64_t index_start;
};

Range find_xml(const RegularFile& file, Pages& pages) {
    if (TextSlot{0, 8}.get(file.read(0, 8, "the header")) != "ASTM-E57") {
        fail(ErrorCode::invalid_data, "not an E57 file: it does not start with ASTM-E57");
    }
    const auto header = load<FileHeader>(file.read(0, sizeof(FileHeader), "the header").data());
    if (header.major_version > 1 || header.page_size != page_bytes) {
        fail(ErrorCode::unsupported, "E57 {}.{} with pages of {} bytes is not version 1 with pages of {}",
             header.major_version, header.minor_version, header.page_size, page_bytes);
    }
    pages.read<FileHeader>(0);  // for its checksum
    file.require(0, header.file_size, fmt::format("the {} that its header states", header.file_size));
    if (header.xml_size > max_xml_bytes) {
        fail(ErrorCode::unsupported, "the XML takes {} bytes; the limit is {}", header.xml_size,
             max_xml_bytes);
    }
    return pages.range(header.xml_start, header.xml_size, "the XML");
}

struct DepthCheck final : pugi::xml_tree_walker {
    bool for_each(pugi::xml_node& /*node*/) override { return depth() < max_xml_depth; }
};

/// E57 leaves out a value that is zero, and an attribute that has its default.
template <class T>
T number(std::string_view text, pugi::xml_node owner, T absent = 0) {
    if (trim(text).empty()) return absent;
    const std::optional<T> value = parse_number<T>(trim(text));
    if (value && std::isfinite(static_cast<double>(*value))) return *value;
    fail(ErrorCode::invalid_data, "the XML has '{}' in <{}>, which is not a valid number there",
         excerpt(text), excerpt(owner.name()));
}

template <class T>
T attribute(pugi::xml_node node, const char* name, T absent = 0) {
    return number<T>(node.attribute(name).value(), node, absent);
}

double value_of(pugi::xml_node node) {
    return number<double>(node.text().get(), node) * attribute(node, "scale", 1.0) +
           attribute<double>(node, "offset");
}

Pose read_pose(pugi::xml_node node) {
    const auto part = [&](const char* group, const char* name) {
        return value_of(node.child(group).child(name));
    };
    const Vector3 translation{part("translation", "x"), part("translation", "y"), part("translation", "z")};
    const std::array turn{part("rotation", "x"), part("rotation", "y"), part("rotation", "z"),
                          part("rotation", "w")};
    if (turn == std::array<double, 4>{}) return {.translation = translation};  // no rotation is given
    try {
        return Pose::from_quaternion(turn, translation);
    } catch (const Error& error) {
        fail(ErrorCode::invalid_data, "a scan's pose is damaged: {}", error.what());
    }
}

Stream read_stream(pugi::xml_node node, const std::string& name) {
    const std::string_view type = node.attribute("type").value();
    if (type == "String") return {name};
    if (type == "Float") {
        const bool single = node.attribute("precision").value() == std::string_view("single");
        return {name, Stream::Kind::floating, single ? 32U : 64U};
    }
    if (type != "Integer" && type != "ScaledInteger") {
        fail(ErrorCode::invalid_data, "field '{}' has the unknown type '{}'", excerpt(name), excerpt(type));
    }
    const auto minimum = attribute<std::int64_t>(node, "minimum", INT64_MIN);
    const auto maximum = attribute<std::int64_t>(node, "maximum", INT64_MAX);
    if (minimum > maximum) {
        fail(ErrorCode::invalid_data, "field '{}' runs from {} down to {}", excerpt(name), minimum, maximum);
    }
    const auto bits = static_cast<unsigned>(
        std::bit_width(static_cast<std::uint64_t>(maximum) - static_cast<std::uint64_t>(minimum)));
    if (type == "Integer") return {name, Stream::Kind::integer, bits, minimum};
    return {name,    Stream::Kind::scaled_integer,  bits,
            minimum, attribute(node, "scale", 1.0), attribute<double>(node, "offset")};
}

/// The bytestreams come in the depth-first order of the prototype's leaves.
void add_streams(pugi::xml_node parent, const std::string& prefix, std::vector<Stream>& streams) {
    for (const pugi::xml_node node : parent.children()) {
        if (node.type() != pugi::node_element) continue;
        const std::string name = prefix + node.name();
        if (name.size() > max_name_bytes) {
            fail(ErrorCode::unsupported, "the name '{}' is longer than the limit of {} bytes", excerpt(name),
                 max_name_bytes);
        }
        const std::string_view type = node.attribute("type").value();
        if (type == "Structure" || type == "Vector") {
            add_streams(node, name + '_', streams);
        } else {
            streams.push_back(read_stream(node, name));
            require_few_fields(streams.size());
        }
    }
}

void require_bit_packing(pugi::xml_node codecs) {
    for (const pugi::xml_node codec : codecs.children("vectorChild")) {
        if (!codec.child("bitPackCodec"))
            fail(ErrorCode::unsupported, "the points use a codec other than bit packing");
    }
}

void find_packets(Pages& pages, std::uint64_t section_start, Scan& scan) {
    const Range head = pages.range(section_start, sizeof(SectionHeader), "the points");
    const auto header = pages.read<SectionHeader>(head.begin);
    scan.packets = {logical_offset(header.data_start),
                    pages.range(section_start, header.size, "the points").end};
    if (header.kind != SectionHeader::compressed_vector ||
        scan.packets.begin > scan.packets.end + head.size() || scan.packets.end < head.end) {
        fail(ErrorCode::invalid_data, "no section of points starts at byte {}", section_start);
    }
    // Where no value varies, there may be no packet, and then no valid place for one.
    scan.packets.begin = std::clamp(scan.packets.begin, head.end, scan.packets.end);

    std::uint64_t bits = 0;
    for (const Stream& stream : scan.streams) bits += stream.bits;
    const std::uint64_t room = 8 * (head.size() + scan.packets.size()) / std::max<std::uint64_t>(bits, 1);
    if (scan.count > room) {
        fail(ErrorCode::invalid_data, "the XML claims {} points, but there is room for {}", scan.count, room);
    }
}

Scan read_scan(pugi::xml_node node, std::uint32_t number, Pages& pages) try {
    const pugi::xml_node points = node.child("points");
    if (!points.attribute("recordCount")) fail(ErrorCode::invalid_data, "the XML does not count its points");
    Scan scan{number, attribute<std::uint64_t>(points, "recordCount")};
    if (scan.count == 0) return scan;
    scan.pose = read_pose(node.child("pose"));
    add_streams(points.child("prototype"), "", scan.streams);
    require_bit_packing(points.child("codecs"));
    find_packets(pages, attribute<std::uint64_t>(points, "fileOffset"), scan);
    return scan;
} catch (const Error& error) {
    fail(error.code(), "scan {}: {}", number, error.what());
}

}  // namespace

void require_few_fields(std::size_t count) {
    if (count > max_fields)
        fail(ErrorCode::unsupported, "a point has more than the limit of {} fields", max_fields);
}

Description read_description(const RegularFile& file, MemoryLimit limit) {
    Pages pages(file);
    const Range xml = find_xml(file, pages);
    limit.require(4 * xml.size(), "the XML");  // its text and its tree
    Bytes text(xml.size());
    pages.read(xml.begin, text);
    pugi::xml_document document;
    const pugi::xml_parse_result result = document.load_buffer_inplace(
        text.data(), text.size(), pugi::parse_default | pugi::parse_trim_pcdata, pugi::encoding_utf8);
    if (!result)
        fail(ErrorCode::invalid_data, "the XML is damaged at its byte {}: {}", result.offset,
             result.description());
    if (DepthCheck check; !document.traverse(check)) {
        fail(ErrorCode::unsupported, "the XML is nested deeper than the limit of {}", max_xml_depth);
    }
    const pugi::xml_node root = document.child("e57Root");
    if (!root) fail(ErrorCode::invalid_data, "the XML has no <e57Root>");

    Description description;
    std::uint32_t number = 0;
    std::uint64_t bytes = 0;
    for (const pugi::xml_node node : root.child("data3D").children()) {
        if (node.type() != pugi::node_element) continue;
        Scan scan = read_scan(node, ++number, pages);
        bytes += scan.packets.size();
        if (bytes > file.size())
            fail(ErrorCode::invalid_data, "the scans claim more bytes than the file has");
        if (scan.count > 0) description.scans.push_back(std::move(scan));
    }
    description.several_scans = number > 1;
    const auto images = root.child("images2D").children("vectorChild");
    description.images = static_cast<std::size_t>(std::distance(images.begin(), images.end()));
    for (const pugi::xml_node piece : root.child("coordinateMetadata").children()) {
        description.coordinate_metadata += piece.value();  // "]]>" in the text splits it into several CDATA
    }
    return description;
}

}  // namespace pointcl::io::e57
