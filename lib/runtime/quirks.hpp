#pragma once

#include <cstddef>
#include <string_view>

namespace pointcl {

/// What a driver needs that it does not report itself.
struct Quirks {
    bool emulator = false;           ///< Slow: chosen last.
    bool prefers_one_lane = false;   ///< A CPU driver that vectorises across work-items itself.
    std::size_t max_loop_steps = 0;  ///< It silently ends a work-item's loops after this many; 0 is never.
};

Quirks quirks_of(std::string_view platform, std::string_view device);

}  // namespace pointcl
