#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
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

    std::size_t votes = 1;  ///< How often the points are drawn afresh.
    /// The most passes for one block or shape in each vote; 0 for as many as hold all its points.
    std::size_t max_passes = 4;

    /// The field of true classes to score against. By default one with a usual name; empty for none.
    std::optional<std::string> labels;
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
};

/// Gives each valid point of the job's one input, a cloud or a mesh, a `prediction` and a `confidence`.
/// The input is held whole, and the job has no `out_dir` and one device at most.
POINTCL_API InferReport infer(const Job& job, const Model& model, const InferJobOptions& options = {});

/// Feeds a .npy array to pointcl::infer as it is, and writes what that gives to the job's .npy outputs.
/// Of the options, only `network` and `category` apply.
POINTCL_API Report infer_raw(const Job& job, const Model& model, const InferJobOptions& options = {});

}  // namespace pointcl::survey
