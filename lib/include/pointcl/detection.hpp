#pragma once

#include <string>

#include <pointcl/point_view.hpp>

namespace pointcl {

/// An object, as an upright box in metres.
struct Detection {
    std::string name;  ///< Of its class.
    double score = 0;  ///< From 0 to 1.
    Vector3 centre{};
    Vector3 size{};  ///< Its length, width and height.
    double yaw = 0;  ///< From the x axis towards y to its length, in radians from -pi/2 to pi/2.

    friend bool operator==(const Detection&, const Detection&) = default;
};

}  // namespace pointcl
