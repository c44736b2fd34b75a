#pragma once

#include <cstddef>
#include <string_view>

namespace pointcl {

/// What a driver needs that it does not report itself.
struct Quirks {
    bool emulator = false;          ///< Slow: chosen last.
    bool prefers_one_lane = false;  ///< A CPU driver that vectorises across work-items itself.
    bool cuts_long_loops = false;   ///< It silently ends a work-item's loops after 65,535 steps.
    /// In a group narrower than the driver's vectors, the idle lanes can loop until all loops are cut.
    std::size_t least_group = 1;
};

Quirks quirks_of(std::string_view platform, std::string_view device);

}  // namespace pointcl
