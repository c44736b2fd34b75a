#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include <pointcl/cloud.hpp>
#include <pointcl/error.hpp>
#include <pointcl/export.hpp>
#include <pointcl/pose.hpp>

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

struct DriveOptions {
    std::uint64_t points = 120'000;  ///< About this many in each frame, from 1 to 10^7.
    std::uint64_t seed = 1;          ///< Picks the street, the traffic and the noise.
    double range_noise = 1;          ///< A factor on the scanner's usual noise, from 0 (exact) to 100.
    double rate = 10;                ///< Frames a second, from 0.01 to 1,000.
};

/// A drive along a street without end, among cars and people that move. A frame depends on the options and
/// its index alone, so frames may be made in any order, and by several threads at once. A drive lasts 10^8
/// seconds, and a later index is an error.
class POINTCL_API Drive {
public:
    explicit Drive(const DriveOptions& options = {});

    /// One revolution, with the scanner at the origin, x forward, and the road near z = -1.73. It has the
    /// fields of a Simulator's batch, and `instance`: a uint32 that stays with a car or a person, or else 0.
    [[nodiscard]] Cloud frame(std::size_t index) const;

    /// Takes that frame's points to the street's own coordinates.
    [[nodiscard]] Pose pose(std::size_t index) const;

private:
    DriveOptions options_;
};

}  // namespace pointcl::survey
