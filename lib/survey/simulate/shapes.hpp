#pragma once

#include <limits>

#include "survey/simulate/world.hpp"

namespace pointcl::survey {

struct Ray {
    Vector3 origin{};
    Vector3 direction{};  ///< Of length 1.

    [[nodiscard]] Vector3 at(double range) const {
        return {origin[0] + range * direction[0], origin[1] + range * direction[1],
                origin[2] + range * direction[2]};
    }
};

/// The ranges between which a ray is inside a convex shape.
struct Passage {
    double enter = -std::numeric_limits<double>::infinity();
    double leave = std::numeric_limits<double>::infinity();
    Vector3 normal{};  ///< Where it enters; of any length.

    [[nodiscard]] bool empty() const { return !(enter <= leave); }

    /// Keeps the part where dot(outward, point) <= limit.
    void clip(const Ray& ray, const Vector3& outward, double limit);
    /// Keeps the part where low <= point[axis] <= high.
    void clip(const Ray& ray, std::size_t axis, double low, double high);
};

/// A solid made ready for rays.
class Body {
public:
    explicit Body(const Solid& solid);

    [[nodiscard]] Passage passage(const Ray& ray) const;
    /// The cosine of the angle at which the ray of this passage meets the surface.
    [[nodiscard]] double incidence(const Ray& ray, const Passage& passage) const;

    [[nodiscard]] const Solid& solid() const { return solid_; }
    /// Half the size of the axis-aligned box around it.
    [[nodiscard]] Vector3 reach() const;

private:
    /// A vector in the frame where the shape fills [-1, 1]^3.
    [[nodiscard]] Vector3 to_unit(const Vector3& vector) const;

    Solid solid_;
    double cos_yaw_;
    double sin_yaw_;
    Vector3 inverse_size_;
};

}  // namespace pointcl::survey
