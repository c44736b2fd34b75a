#include "runtime/quirks.hpp"

#include <array>

namespace pointcl {

Quirks quirks_of(std::string_view platform, std::string_view device) {
    struct Row {
        std::string_view platform;
        std::string_view device;
        Quirks quirks;
    };
    constexpr std::array<Row, 3> table{{
        {"Oclgrind", "", {.emulator = true}},
        {"rusticl",
         "llvmpipe",
         {.emulator = true, .prefers_one_lane = true, .cuts_long_loops = true, .least_group = 16}},
        {"Intel(R) OpenCL", "", {.prefers_one_lane = true}},
    }};
    for (const Row& row : table) {
        if (platform.starts_with(row.platform) && device.starts_with(row.device)) return row.quirks;
    }
    return {};
}

}  // namespace pointcl
