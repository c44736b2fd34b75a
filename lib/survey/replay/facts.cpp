#include "survey/replay/facts.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "survey/page/encoding.hpp"

namespace pointcl::survey {
namespace {

constexpr double largest_number = 1e12;

std::array<double, 8> numbers_of(const Detection& box) {
    return {box.score,   box.centre[0], box.centre[1], box.centre[2],
            box.size[0], box.size[1],   box.size[2],   box.yaw};
}

std::string number_json(std::optional<double> value, double steps_per_unit) {
    const double rounded = value ? std::round(*value * steps_per_unit) / steps_per_unit : NAN;
    return std::isfinite(rounded) ? fmt::to_string(rounded) : "null";
}

std::string boxes_json(std::span<const Detection> boxes) {
    std::string json = "[";
    for (const Detection& box : valid_boxes(boxes)) {
        json.append(json.size() > 1 ? ",[" : "[").append(json_string(box.name));
        for (const double number : numbers_of(box)) json.append(",").append(number_json(number, 1e3));
        json.append("]");
    }
    return json + "]";
}

}  // namespace

std::vector<Detection> valid_boxes(std::span<const Detection> boxes) {
    std::vector<Detection> valid;
    std::ranges::copy_if(boxes, std::back_inserter(valid), [](const Detection& box) {
        return std::ranges::all_of(numbers_of(box),
                                   [](double number) { return std::abs(number) < largest_number; });
    });
    return valid;
}

std::string facts_json(std::uint64_t number, const ReplayFrame& frame) {
    return fmt::format(
        R"("frame":{},"file":{},"time":{},"stale":{},"source_frame":{},"bytes":{},"latency":{},)"
        R"("mean_iou":{},"boxes":{},"truth":{})",
        number, json_string(frame.file), number_json(frame.seconds, 1e4), frame.stale,
        frame.source_frame ? fmt::to_string(*frame.source_frame) : "null", frame.bytes,
        number_json(frame.latency, 1e4), number_json(frame.mean_iou, 1e4), boxes_json(frame.boxes),
        frame.truth ? boxes_json(*frame.truth) : "null");
}

}  // namespace pointcl::survey
