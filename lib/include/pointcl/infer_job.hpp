#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <pointcl/network.hpp>
#include <pointcl/survey.hpp>

/// Inference from files to files. See docs/infer.md.
namespace pointcl::survey {

struct InferJobOptions {
    NetworkOptions network;
    std::string category;  ///< For a part segmenter: a name or a number.

    /// These three replace those of the model's Preprocessing.
    std::optional<std::size_t> points;
    std::optional<double> block_size;
    std::optional<double> block_stride;
    std::string axes = "x,y,z";  ///< The input's axes that become the network's, such as "x,-z,y".

    /// How often the points are drawn afresh, by default once; or a sparse classifier's looks, by default 12.
    std::optional<std::size_t> votes;
    /// The most passes for one block or shape in each vote, by default 4; 0 for as many as hold all its
    /// points.
    std::optional<std::size_t> max_passes;

    /// The field of true classes to score against. By default one with a usual name; empty for none.
    std::optional<std::string> labels;

    /// For a sparse segmenter that fills the field `classification`: points of these classes stay as they
    /// are.
    std::vector<int> keep;
};

struct ClassReport {
    std::uint64_t points = 0;           ///< That got this label.
    std::optional<double> probability;  ///< From a classifier.
    std::optional<double> iou;          ///< If any scored point has this class or got this label.
};

struct Score {
    std::string field;
    std::uint64_t points = 0;  ///< The valid ones whose field holds one of the model's classes.
    double accuracy = 0;
    double mean_iou = 0;  ///< Over the classes that have one.
};

struct InferReport {
    Report report;  ///< Its points are a mesh's vertices.
    std::vector<ClassReport> classes;
    std::optional<Score> score;
    std::uint64_t blocks = 0;
    std::uint64_t passes = 0;
    std::uint64_t from_nearest = 0;  ///< Points that took the result of the nearest that the network saw.
    /// The points that got each prediction. A sparse segmenter's are its classes' codes.
    std::map<int, std::uint64_t> predictions;
};

/// Gives each valid point a `prediction` and a `confidence`. A sparse segmenter takes a survey, in tiles. Any
/// other model takes one cloud or mesh, which is held whole, with no `out_dir` and one device at most.
POINTCL_API InferReport infer(const Job& job, const Model& model, const InferJobOptions& options = {});

/// The built-in segmenter of airborne scans into ground, vegetation and buildings. See docs/airborne.md.
POINTCL_API Model airborne_model();

/// The passes that `infer` would give to a PointNet++ or a DGCNN, for training it elsewhere.
struct Examples {
    std::size_t passes = 0;
    std::size_t points = 0;
    std::size_t channels = 0;
    std::vector<float> inputs;  ///< [passes, points, channels]
    /// A segmenter's true classes, [passes, points]; -1 where the file's label is none of the model's.
    std::vector<std::int32_t> labels;
};

/// Of the job's one input, which for a segmenter must have labels. The job names no outputs.
POINTCL_API Examples examples(const Job& job, const Model& model, const InferJobOptions& options = {});

struct ShapeFile {
    std::filesystem::path path;
    std::string class_name;
    bool held_out = false;  ///< It lies in a folder named for testing or, without any, for validation.
};

/// The samples below a folder that has a folder for each class, as `train` finds them.
POINTCL_API std::vector<ShapeFile> find_shapes(const std::filesystem::path& folder);

/// Feeds a .npy array to pointcl::infer as it is, and writes what that gives to the job's .npy outputs.
/// A sparse network's rows are a site's coordinates and then its features. Of the options, only `network` and
/// `category` apply.
POINTCL_API Report infer_raw(const Job& job, const Model& model, const InferJobOptions& options = {});

}  // namespace pointcl::survey
