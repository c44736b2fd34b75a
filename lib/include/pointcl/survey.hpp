#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <pointcl/io.hpp>
#include <pointcl/picture.hpp>
#include <pointcl/pointcl.hpp>
#include <pointcl/sampling.hpp>

/// Operations from files to files, at any size. What does not fit the memory limit is worked in tiles, with
/// the same answers. See docs/surveys.md.
namespace pointcl::survey {

/// For an .html output: the viewer with the points inside it. See docs/viewer.md.
struct PageOptions {
    std::size_t max_points = 2'000'000;  ///< A larger cloud is thinned evenly. From 100 to 20 million.
    std::string colour_by;               ///< The field that shows first; by default the job's result.
    /// The input's fields that go into the page; by default all that keep it small enough to mail.
    std::vector<std::string> fields;
};

struct Job {
    /// One survey: a point's neighbours may lie in any of these files.
    std::vector<std::filesystem::path> inputs;
    /// Each gets all the inputs, end to end: a point file with new fields, the bare result as .npy, a
    /// .png, or an .html page.
    std::vector<std::filesystem::path> outputs;
    /// Gets a point file for each input. Those that an earlier run finished are skipped, and a bad input
    /// is listed in the report instead of thrown.
    std::filesystem::path out_dir;
    /// If any, only these inputs, by path or by file name, get results; the others still give neighbours.
    std::vector<std::filesystem::path> only;
    bool redo = false;  ///< Skips nothing in `out_dir`.

    std::string unit;   ///< As for io::resolve_units.
    std::string field;  ///< Renames the result.
    /// The job sets the callbacks, limits, bounds and captions in these three.
    io::ReadOptions read;
    io::WriteOptions write;
    PictureOptions picture;  ///< Its palette and scanner serve a page too.
    PageOptions page;

    /// Selectors for find_device; by default the best device. Several share the tiles.
    std::vector<std::string> devices;
    /// Bytes for the whole job, on the host and the devices; 0 means half of the machine's memory.
    std::size_t memory_limit = 0;
    /// If not 0, the job is worked in tiles of at most about this many points, even if it would fit whole.
    std::size_t tile_points = 0;
    std::filesystem::path temp_dir;  ///< By default the system's.

    /// These two are called from any of the job's threads, one call at a time.
    Progress progress;
    io::Warn warn;
    /// Empty, or for each input the box around its valid points, in its own coordinates, where that is known.
    /// With `only`, an input that has one is not even opened unless it is near.
    std::vector<std::optional<Box>> boxes;
};

/// Its counts cover the inputs that this run computed.
struct Report {
    std::uint64_t points = 0;
    std::uint64_t valid_points = 0;
    std::uint64_t duplicates = 0;  ///< Counted by density alone.
    std::uint64_t outliers = 0;
    std::uint64_t kept = 0;  ///< By thinning or sampling.

    std::string field;        ///< The name of the result, or of its last part.
    std::string description;  ///< Such as "Surface density (k = 10)".
    std::string value_unit;   ///< Such as "points/m²".
    bool metres = false;      ///< False when lengths are in the data's own unit.
    /// Percentiles 0, 5, 25, 50, 75, 95 and 100 of the finite results. In tiles, they are right to 0.05 %.
    std::map<int, float> percentiles;
    std::uint64_t infinite = 0;

    std::vector<std::filesystem::path> outputs;
    std::vector<std::filesystem::path> skipped;  ///< Outputs that were finished already.
    std::vector<std::string> failures;           ///< A message for each bad input, which names it.

    std::vector<std::string> devices;
    std::vector<std::size_t> tiles;  ///< How many each device computed; all 0 if the job fitted whole.
    std::vector<StageTime> timings;  ///< Stages overlap, so their sum can exceed the time taken.
};

enum class OutlierAction {
    flag,      ///< Adds the field `outlier`.
    classify,  ///< Sets the field `classification` to 7, which is noise in LAS.
    remove,
};

POINTCL_API Report density(const Job& job, const DensityOptions& options = {});

/// A viewpoint is in the files' own coordinates.
POINTCL_API Report normals(const Job& job, const NormalOptions& options = {});

/// The threshold comes from the whole survey, so this takes no `only`, and skips nothing.
POINTCL_API Report statistical_outliers(const Job& job, const StatisticalOutlierOptions& options = {},
                                        OutlierAction action = OutlierAction::flag);
POINTCL_API Report radius_outliers(const Job& job, const RadiusOutlierOptions& options = {},
                                   OutlierAction action = OutlierAction::flag);

/// The distance from each input point to the nearest point of the reference files.
POINTCL_API Report nearest_distances(const Job& job, const std::vector<std::filesystem::path>& references);

struct ThinOptions {
    std::filesystem::path regions;  ///< GeoJSON regions of relevance, inside which every point is kept.
};

POINTCL_API Report voxel_thin(const Job& job, double voxel_size, const ThinOptions& options = {});

/// Writes the inputs as they are to the job's .html outputs. It needs no device.
POINTCL_API Report view(const Job& job);

struct KnnFiles {
    std::filesystem::path queries;    ///< By default the input's own points.
    std::filesystem::path indices;    ///< .npy, or empty.
    std::filesystem::path distances;  ///< .npy, or empty.
};

/// Searches the job's one input. The job names no outputs, and the report counts the queries.
POINTCL_API Report knn(const Job& job, const KnnFiles& files, const KnnOptions& options = {});

// The rest cannot work in tiles. They refuse a cloud that does not fit the memory limit.

/// The stretch of the Morton curve that is searched around each point. It rules out separate queries.
struct WindowOptions {
    std::optional<std::size_t> window;  ///< At least k; by default 4 k.
    bool shifted = false;               ///< As in MortonOrderOptions.
};

POINTCL_API Report window_knn(const Job& job, const KnnFiles& files, const WindowOptions& window = {},
                              const KnnOptions& options = {});

/// The centres are the queries, or else all the points, each of which lies in its own ball. It writes no
/// distances.
POINTCL_API Report ball_query(const Job& job, const KnnFiles& files, const BallOptions& options = {},
                              const std::optional<WindowOptions>& window = {});

/// Searches in the space of these fields, among which x, y and z count; without any, of all. It takes no
/// queries and no radius.
POINTCL_API Report feature_knn(const Job& job, const KnnFiles& files,
                               const std::vector<std::string>& fields = {}, const KnnOptions& options = {});

enum class SampleMethod { farthest_point, morton };

struct SampleOptions {
    SampleMethod method = SampleMethod::farthest_point;
    std::filesystem::path indices;  ///< .npy for the samples' rows, or empty.
};

/// Writes `count` points of the job's one input, in the order picked. Too few valid points are an error.
POINTCL_API Report sample(const Job& job, std::size_t count, const SampleOptions& options = {});

}  // namespace pointcl::survey
