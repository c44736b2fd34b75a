#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include <pointcl/cloud.hpp>
#include <pointcl/error.hpp>
#include <pointcl/export.hpp>

/// Simulated laser scans, in metres with z up. Nothing here needs a device.
namespace pointcl::survey {

enum class SimulatedScene {
    terrestrial,  ///< A tripod scanner in a yard, among buildings, trees and poles.
    airborne,     ///< Overlapping flight lines over a village, a wood and a pond.
    street,       ///< A spinning 64-beam scanner on a car.
};

struct SimulateOptions {
    SimulatedScene scene = SimulatedScene::terrestrial;
    std::uint64_t points = 1'000'000;  ///< Exactly this many, at most 10^10. They cover the whole scene.
    std::uint64_t seed = 1;            ///< Picks the scene's details and the noise.
    double range_noise = 1;            ///< A factor on the scanner's usual noise, from 0 (exact) to 100.
};

/// Makes a scan batch by batch, in bounded memory. The points depend on the options alone, not on the
/// batch sizes or the number of cores.
class POINTCL_API Simulator {
public:
    explicit Simulator(const SimulateOptions& options = {});
    Simulator(Simulator&&) noexcept;
    Simulator& operator=(Simulator&&) noexcept;
    ~Simulator();

    [[nodiscard]] std::uint64_t size() const;

    /// A box that holds all the points, known before the first is made.
    [[nodiscard]] Box bounds() const;

    /// Up to `max_points` further points, and none only at the end. Every batch, an empty one too, has the
    /// fields intensity, return_number, number_of_returns, classification, point_source_id and gps_time.
    Cloud read(std::size_t max_points);

private:
    struct Impl;
    std::unique_ptr<Impl> impl_;
};

POINTCL_API Cloud simulate(const SimulateOptions& options = {});

}  // namespace pointcl::survey
