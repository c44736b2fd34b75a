#pragma once

#include <string>
#include <vector>

#include <pointcl/replay.hpp>

namespace pointcl::survey {

/// Those whose numbers are neither NaN nor absurdly large.
std::vector<Detection> valid_boxes(std::span<const Detection> boxes);

/// All that a page says of a frame itself, as members of a JSON object.
std::string facts_json(std::uint64_t number, const ReplayFrame& frame);

}  // namespace pointcl::survey
