#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>

#include "offload/findings.hpp"
#include "offload/frame.hpp"

/// The messages between a client and a server, as docs/protocol.md lays them out. Parsing checks every value,
/// and throws an Error whose text can go back to the sender.
namespace pointcl::offload {

inline constexpr std::uint16_t protocol_version = 1;
inline constexpr std::size_t max_message_bytes = 8 << 20;
inline constexpr std::size_t max_class_name = 255;
inline constexpr int max_slices = 64;
/// A cell of the codec is 2^shift steps of a Place wide.
inline constexpr int least_shift = voxel_bits - 6;
inline constexpr int most_shift = block_bits;
inline constexpr std::uint64_t no_frame = UINT64_MAX;

struct Hello {};

struct Slice {
    struct Cells {
        std::uint32_t count = 0;
        std::uint32_t shift = 0;
    };

    std::uint64_t frame = 0;
    Grid grid;
    std::uint16_t index = 0;
    std::uint16_t begin = 0;  ///< Along x, in voxels. The last slice ends with the grid.
    std::uint16_t end = 0;
    Cells coarse;
    Cells fine;
    std::string_view payload;

    [[nodiscard]] bool is_last() const { return end == grid_voxels; }
};

struct Welcome {
    std::uint64_t session = 0;  ///< Another one means that the server has forgotten the client's frames.
    double voxel_size = 0;
};

struct Receipt {
    std::uint64_t frame = 0;
};

struct Result {
    std::uint64_t frame = 0;
    Findings findings;
};

struct Refusal {
    std::uint64_t frame = no_frame;
    std::string reason;
};

using Request = std::variant<Hello, Slice>;
using Reply = std::variant<Welcome, Receipt, Result, Refusal>;

std::string message_of(const Request& request);
std::string message_of(const Reply& reply);

/// A slice's payload points into the message.
Request parse_request(std::string_view message);
Reply parse_reply(std::string_view message);

}  // namespace pointcl::offload
