#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include <pointcl/survey.hpp>

/// Whether a scan is dense enough, and where it is not. See docs/coverage.md.
/// Lengths and areas are in metres where the unit is known; positions are in the files' own coordinates.
namespace pointcl::survey {

/// What is 0 or empty takes its default.
struct CoverageOptions {
    double spacing = 0;      ///< S, the spacing required. With regions, for those that give none.
    double min_share = 0.9;  ///< Of the cells that must hold a first return, or of a region that must be met.
    std::size_t max_places = 10'000;  ///< How many voids or thin places are listed, largest first.

    std::string quality;             ///< "QL0" to "QL3": defaults for `spacing` and `min_density`.
    double min_density = 0;          ///< Pulses for each unit of area; by default 1 / S².
    double void_area = 0;            ///< The least area of a void; by default (4 S)².
    bool allow_voids = false;        ///< Voids are listed, but do not fail the scan.
    std::filesystem::path boundary;  ///< GeoJSON polygons of what was to be surveyed.

    /// GeoJSON regions of relevance. With them the scan is judged as terrestrial, and otherwise as airborne.
    std::filesystem::path regions;
    int k = 10;  ///< Neighbours from which a point's spacing is taken.
};

/// A void, or a thin place of a region.
struct Place {
    double area = 0;
    Vector3 centre{};  ///< A position inside it. A void has no height, so z is NaN there and in the box.
    Box box;
    std::string region;  ///< Empty for a void.
};

/// Counts and densities of an airborne survey, or of one of its flight lines.
struct PulseDensity {
    std::uint64_t points = 0;
    std::uint64_t pulses = 0;  ///< First returns.
    double area = 0;

    [[nodiscard]] double point_density() const { return area > 0 ? static_cast<double>(points) / area : 0; }
    [[nodiscard]] double pulse_density() const { return area > 0 ? static_cast<double>(pulses) / area : 0; }
};

struct RegionCoverage {
    std::string name;
    double spacing = 0;  ///< Required.
    std::uint64_t points = 0;
    double share_met = 0;  ///< Of its surface, what was not scanned included.
    bool upright = false;  ///< It was taken as a façade or the like, whose plan need not be filled.
    bool passed = false;
};

struct Coverage {
    bool passed = false;
    std::string verdict;  ///< One sentence for people.
    Report report;

    /// Airborne, the share of cells that hold a first return. Terrestrial, the least share met of any region.
    double occupied_fraction = 0;
    std::vector<Place> voids;      ///< Largest first; terrestrial, the thin places.
    std::uint64_t void_count = 0;  ///< Of all, listed or not.
    double total_void_area = 0;

    /// Airborne alone. `required` is the options with their defaults filled in.
    CoverageOptions required;
    PulseDensity overall;
    std::map<std::int64_t, PulseDensity> flight_lines;  ///< By point_source_id.
    std::string area_method;                            ///< How the area was taken, for people.
    bool density_met = false;
    std::uint64_t ignored_points = 0;  ///< Noise, withheld, or outside the boundary.

    std::vector<RegionCoverage> regions;
};

/// The job's outputs may be .html (a report), .tif (density) and .geojson (voids or thin places).
/// An airborne scan needs no device.
POINTCL_API Coverage coverage(const Job& job, const CoverageOptions& options);

// The same verdict from several processes. Each gets the same job and options, but for `only`.

/// What the one input in `job.only` adds to the verdict. It writes nothing. The bytes are for passing on, not
/// for keeping: another release may refuse them.
POINTCL_API std::string tally_coverage(const Job& job, const CoverageOptions& options);

/// Gives the tally of job.inputs[input]. It is asked once for each, in order.
using TallyOf = std::function<std::string(std::size_t input)>;

/// Judges from the tallies, and reads only the start of each input. A page needs the points, though: an
/// airborne one reads them all, and a terrestrial one is refused.
POINTCL_API Coverage coverage(const Job& job, const CoverageOptions& options, const TallyOf& tally_of);

}  // namespace pointcl::survey
