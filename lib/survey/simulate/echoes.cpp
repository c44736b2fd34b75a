#include "survey/simulate/echoes.hpp"

#include <algorithm>
#include <cstring>
#include <string>

namespace pointcl::survey {
namespace {

constexpr double dead_zone = 1.5;            // the receiver cannot part two leaves that are closer
constexpr double chance_to_pass_leaf = 0.7;  // that enough of the beam goes on to give another echo

template <class Stored, class Member>
Field column(const char* name, std::span<const Echo> echoes, Member Echo::*member) {
    static_assert(sizeof(Stored) == sizeof(Member));
    Field field{.name = name, .type = data_type_of<Stored>()};
    field.bytes.resize(echoes.size() * sizeof(Stored));
    std::byte* next = field.bytes.data();
    for (const Echo& echo : echoes) {
        std::memcpy(next, &(echo.*member), sizeof(Stored));
        next += sizeof(Stored);
    }
    return field;
}

}  // namespace

void fire(const Scanner& scanner, const Pulse& pulse, const RayCaster& caster, Random random,
          std::vector<Echo>& echoes) {
    const std::size_t first = echoes.size();
    std::uint8_t count = 0;
    double energy = 1;
    Stretch stretch{.farthest = scanner.max_range};
    while (const std::optional<Hit> hit = caster.cast(pulse.ray, stretch, random)) {
        const Material& material = hit->material;
        if (!random.chance(material.echo_chance)) break;
        const double range = hit->range + scanner.range_noise * random.normal();
        const double strength = energy * material.reflectance * hit->incidence * random.uniform(0.9, 1.1);
        const auto intensity = static_cast<std::uint16_t>(std::clamp(65535 * strength, 1.0, 65535.0));
        echoes.push_back({pulse.ray.at(range), pulse.time, intensity, pulse.source, ++count, 0,
                          material.label, material.instance});
        if (count == scanner.max_returns || material.foliage == 0 || !random.chance(chance_to_pass_leaf))
            break;
        energy *= 0.6;
        stretch.nearest = hit->range;
        stretch.nearest_leaf = hit->range + dead_zone;
    }
    for (std::size_t i = first; i < echoes.size(); ++i) echoes[i].count = count;
}

Cloud to_cloud(std::span<const Echo> echoes) {
    Cloud cloud;
    cloud.xyz.reserve(3 * echoes.size());
    for (const Echo& echo : echoes) {
        for (const double coordinate : echo.point) cloud.xyz.push_back(coordinate);
    }
    cloud.set(column<std::uint16_t>("intensity", echoes, &Echo::intensity));
    cloud.set(column<std::uint8_t>("return_number", echoes, &Echo::number));
    cloud.set(column<std::uint8_t>("number_of_returns", echoes, &Echo::count));
    cloud.set(column<std::uint8_t>("classification", echoes, &Echo::label));
    cloud.set(column<std::uint16_t>("point_source_id", echoes, &Echo::source));
    cloud.set(column<double>("gps_time", echoes, &Echo::time));
    cloud.crs = {.name = "Simulated site",
                 .wkt = R"(LOCAL_CS["Simulated site",LOCAL_DATUM["Simulated site",32767],UNIT["metre",1],)"
                        R"(AXIS["X",EAST],AXIS["Y",NORTH]])",
                 .metres_per_unit = Vector3{1, 1, 1}};
    return cloud;
}

Field instance_field(std::span<const Echo> echoes) {
    return column<std::uint32_t>("instance", echoes, &Echo::instance);
}

}  // namespace pointcl::survey
