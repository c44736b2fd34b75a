#pragma once

#include <cmath>
#include <map>
#include <string>
#include <vector>

#include <pointcl/cloud.hpp>
#include <pointcl/detection.hpp>
#include <pointcl/pose.hpp>

namespace pointcl::test {

struct Object {
    std::string name;
    std::vector<Vector3> points;
};

/// The cars and people of a simulated frame that have enough points, by instance.
inline std::map<double, Object> objects_in(const Cloud& frame, std::size_t least_points) {
    std::map<double, Object> objects;
    const Field &instances = *frame.find("instance"), &classes = *frame.find("classification");
    for (std::size_t row = 0; row < frame.size(); ++row) {
        if (instances.value(row) == 0) continue;
        Object& object = objects[instances.value(row)];
        object.name = classes.value(row) == 65 ? "car" : "person";
        object.points.push_back(frame.points()[row]);
    }
    std::erase_if(objects, [&](const auto& entry) { return entry.second.points.size() < least_points; });
    return objects;
}

inline Pose turned(double yaw, const Vector3& translation = {}) {
    return Pose::from_quaternion({0, 0, std::sin(yaw / 2), std::cos(yaw / 2)}, translation);
}

inline bool holds(const Detection& box, const Vector3& point, double slack = 1e-3) {
    const Vector3 own = turned(box.yaw, box.centre).inverse().apply(point);
    return std::abs(own[0]) <= box.size[0] / 2 + slack && std::abs(own[1]) <= box.size[1] / 2 + slack &&
           std::abs(own[2]) <= box.size[2] / 2 + slack;
}

/// Along the axes.
inline Detection box_around(const Object& object) {
    Extent extent;
    extent.add(PointView(object.points));
    Detection box{object.name, 1};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        box.centre[axis] = (extent.box.min[axis] + extent.box.max[axis]) / 2;
        box.size[axis] = extent.box.max[axis] - extent.box.min[axis];
    }
    return box;
}

}  // namespace pointcl::test
