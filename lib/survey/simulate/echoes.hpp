#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <pointcl/cloud.hpp>

#include "survey/simulate/ray_caster.hpp"
#include "survey/simulate/scanners.hpp"

namespace pointcl::survey {

/// One simulated point.
struct Echo {
    Vector3 point;
    double time;
    std::uint16_t intensity;
    std::uint16_t source;
    std::uint8_t number;  ///< From 1, among the echoes of its pulse.
    std::uint8_t count;
    Label label;
    std::uint32_t instance;
};

/// Appends the echoes of one pulse, nearest first. Noise moves them along the ray and changes nothing else.
void fire(const Scanner& scanner, const Pulse& pulse, const RayCaster& caster, Random random,
          std::vector<Echo>& echoes);

/// The echoes with the names and types of LAS fields, in a local CRS in metres.
Cloud to_cloud(std::span<const Echo> echoes);

Field instance_field(std::span<const Echo> echoes);

}  // namespace pointcl::survey
