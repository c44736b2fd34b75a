#include "offload/codec/protocol.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "core/fail.hpp"
#include "core/vectors.hpp"

namespace pointcl::offload {
namespace {

using namespace vectors;

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view magic = "PCLO";
/// A refusal keeps its number and its layout in every version, so that any client can read why.
enum class Type : std::uint16_t { refusal, hello, slice, welcome, receipt, result };
constexpr std::size_t max_reason = 1024;
/// Of any length or position, in metres.
constexpr double largest_length = 1e15;

using Floats = std::array<float, 3>;

class Writer {
public:
    explicit Writer(Type type) { put(protocol_version, type); }

    template <class... Values>
    Writer& put(const Values&... values) {
        (bytes.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
        return *this;
    }

    std::string bytes{magic};
};

class Reader {
public:
    explicit Reader(std::string_view message) : rest_(message) {
        if (!message.starts_with(magic)) fail(ErrorCode::invalid_data, "this is no message of pointcl's");
        rest_.remove_prefix(magic.size());
        const auto version = take<std::uint16_t>();
        type = take<Type>();
        if (version != protocol_version && type != Type::refusal) {
            fail(ErrorCode::unsupported,
                 "the message is of protocol version {}, and version {} is spoken here", version,
                 protocol_version);
        }
    }

    std::string_view take_bytes(std::size_t count) {
        if (count > rest_.size()) fail(ErrorCode::invalid_data, "the message is cut short");
        return std::exchange(rest_, rest_.substr(count)).substr(0, count);
    }

    template <class Value>
    Value take() {
        Value value;
        std::memcpy(&value, take_bytes(sizeof value).data(), sizeof value);
        return value;
    }

    template <class Value>
    Value take(std::type_identity_t<Value> least, std::type_identity_t<Value> most, std::string_view name) {
        const auto value = take<Value>();
        if (!(value >= least && value <= most))
            fail(ErrorCode::invalid_data, "{} must be from {} to {}, not {}", name, least, most, value);
        return value;
    }

    template <class Value>
    Vector3 take_vector(double least, std::string_view name) {
        Vector3 vector{};
        for (double& value : vector)
            value = take<Value>(static_cast<Value>(least), static_cast<Value>(largest_length), name);
        return vector;
    }

    double take_voxel_size() { return take<double>(1e-6, 1e3, "the voxel size"); }
    std::string_view take_rest() { return take_bytes(rest_.size()); }

    template <class Message>
    Message ending(Message message) const {
        if (!rest_.empty()) fail(ErrorCode::invalid_data, "the message has {} bytes too many", rest_.size());
        return message;
    }

    [[noreturn]] void fail_type() const {
        fail(ErrorCode::invalid_data, "a message of type {} cannot go this way", static_cast<int>(type));
    }

    Type type;

private:
    std::string_view rest_;
};

Floats narrowed(const Vector3& vector) {
    return {static_cast<float>(vector[0]), static_cast<float>(vector[1]), static_cast<float>(vector[2])};
}

std::string write(const Hello&) {
    return Writer(Type::hello).bytes;
}

std::string write(const Slice& slice) {
    Writer writer(Type::slice);
    writer.put(slice.frame, slice.grid.voxel_size, slice.grid.corner, slice.index, slice.begin, slice.end);
    for (const Slice::Cells& cells : {slice.coarse, slice.fine})
        writer.put(cells.count, static_cast<std::uint8_t>(cells.shift));
    return writer.bytes.append(slice.payload);
}

std::string write(const Welcome& welcome) {
    return Writer(Type::welcome).put(welcome.session, welcome.voxel_size).bytes;
}

std::string write(const Receipt& receipt) {
    return Writer(Type::receipt).put(receipt.frame).bytes;
}

std::string write(const Refusal& refusal) {
    return Writer(Type::refusal).put(refusal.frame).bytes + refusal.reason.substr(0, max_reason);
}

std::string write(const Result& result) {
    const auto& [boxes, regions] = result.findings;
    const Vector3 origin = regions.empty() ? Vector3{} : regions.front().min;
    Writer writer(Type::result);
    writer.put(result.frame, static_cast<std::uint16_t>(boxes.size()),
               static_cast<std::uint16_t>(regions.size()), origin);
    for (const Detection& box : boxes) {
        writer.put(box.centre, box.size, box.yaw, box.score, static_cast<std::uint8_t>(box.name.size()));
        writer.bytes += box.name;
    }
    for (const Box& region : regions)
        writer.put(narrowed(region.min - origin), narrowed(region.max - region.min));
    return writer.bytes;
}

Slice read_slice(Reader& reader) {
    Slice slice{reader.take<std::uint64_t>(0, no_frame - 1, "the frame's number")};
    slice.grid.voxel_size = reader.take_voxel_size();
    for (std::int64_t& corner : slice.grid.corner)
        corner = reader.take<std::int64_t>(-max_corner, max_corner, "the grid's corner");
    slice.index = reader.take<std::uint16_t>(0, max_slices - 1, "the slice's index");
    slice.begin = reader.take<std::uint16_t>(0, grid_voxels - 1, "the slice's start");
    slice.end = reader.take<std::uint16_t>(slice.begin + 1, grid_voxels, "the slice's end");
    auto room = static_cast<std::uint32_t>(max_frame_points);
    for (Slice::Cells* cells : {&slice.coarse, &slice.fine}) {
        cells->count = reader.take<std::uint32_t>(0, room, "the number of cells");
        cells->shift = reader.take<std::uint8_t>(least_shift, most_shift, "the cells' shift");
        room -= cells->count;
    }
    slice.payload = reader.take_rest();
    return slice;
}

Result read_result(Reader& reader) {
    Result result{reader.take<std::uint64_t>()};
    auto& [boxes, regions] = result.findings;
    boxes.resize(reader.take<std::uint16_t>(0, max_findings, "the number of boxes"));
    regions.resize(reader.take<std::uint16_t>(0, max_findings, "the number of regions"));
    const Vector3 origin = reader.take_vector<double>(-largest_length, "the origin");
    for (Detection& box : boxes) {
        box.centre = reader.take_vector<double>(-largest_length, "a box's centre");
        box.size = reader.take_vector<double>(0, "a box's size");
        box.yaw = reader.take<double>(-2, 2, "a box's yaw");
        box.score = reader.take<double>(0, 1, "a box's score");
        box.name = reader.take_bytes(reader.take<std::uint8_t>());
    }
    for (Box& region : regions) {
        region.min = origin + reader.take_vector<float>(-largest_length, "a region's corner");
        region.max = region.min + reader.take_vector<float>(0, "a region's size");
    }
    return result;
}

}  // namespace

std::string message_of(const Request& request) {
    return std::visit([](const auto& message) { return write(message); }, request);
}

std::string message_of(const Reply& reply) {
    return std::visit([](const auto& message) { return write(message); }, reply);
}

Request parse_request(std::string_view message) {
    Reader reader(message);
    if (reader.type == Type::hello) return reader.ending(Hello{});
    if (reader.type == Type::slice) return read_slice(reader);
    reader.fail_type();
}

Reply parse_reply(std::string_view message) {
    Reader reader(message);
    switch (reader.type) {
        case Type::welcome:
            return reader.ending(Welcome{reader.take<std::uint64_t>(), reader.take_voxel_size()});
        case Type::receipt:
            return reader.ending(Receipt{reader.take<std::uint64_t>()});
        case Type::result:
            return reader.ending(read_result(reader));
        case Type::refusal:
            return Refusal{reader.take<std::uint64_t>(),
                           std::string(reader.take_rest().substr(0, max_reason))};
        default:
            reader.fail_type();
    }
}

}  // namespace pointcl::offload
