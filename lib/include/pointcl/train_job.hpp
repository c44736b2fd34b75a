#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <pointcl/survey.hpp>
#include <pointcl/training.hpp>

/// Training from files to a model file. See docs/training.md.
namespace pointcl::survey {

/// How often a classifier sees a sample, each time in another position. The probabilities are averaged.
inline constexpr std::size_t default_folds = 12;

/// Of a folder with a folder for each class.
struct ClassifierOptions {
    std::optional<SparseSource> source;  ///< By default by the files.
    Lattice lattice = Lattice::cubic;
    bool flat = false;            ///< Two dimensions: a drawing without its time, or a shape from above.
    std::optional<double> scale;  ///< A shape or a drawing is this many sites across.
    PerAxis size;             ///< Of the input's grid; by default the one that the layers reduce to a site.
    double threshold = 0.12;  ///< Of the differences of frames, as a share of full brightness.
    /// In training and in testing. By default shapes are turned in every way that the grid has.
    std::optional<Rotation> rotation;
    std::size_t folds = default_folds;
    bool validate = false;  ///< Holds out a share of the training files, and leaves the test files unread.

    friend bool operator==(const ClassifierOptions&, const ClassifierOptions&) = default;
};

/// One class of a segmenter.
struct LabelClass {
    std::string name;
    std::vector<int> codes;  ///< The label's values that belong to it. The model writes the first.
};

/// Of labelled point files.
struct SegmenterOptions {
    std::string labels;               ///< The field; by default one with a usual name.
    std::vector<LabelClass> classes;  ///< Other values count for nothing. By default a class for each value.
    double voxel_size = 0;            ///< In metres; by default from the spacing of the points.
    std::vector<std::string> features;
};

struct Epoch {
    std::size_t number = 0;  ///< From 1.
    std::size_t epochs = 0;
    double loss = 0;
    double accuracy = 0;  ///< On the training samples.
    double seconds = 0;
};

struct TrainOptions {
    std::string notation;  ///< As in SparseDesign; by default one that suits the data.
    ClassifierOptions classifier;
    SegmenterOptions segmenter;
    NetworkOptions network;

    /// Held-out inputs. By default a classifier's `test` folders, or else this share of the inputs.
    std::vector<std::filesystem::path> test;
    double test_share = 0.2;

    /// These four are by default those that suit the task.
    std::optional<std::size_t> epochs;
    std::optional<std::size_t> batch;
    std::optional<float> learning_rate;  ///< The schedule's highest.
    std::optional<float> weight_decay;
    bool batch_norm = true;  ///< As in SparseDesign.
    std::uint64_t seed = 0;
    double checkpoint_seconds = 10;  ///< From one checkpoint to the next; with 0 each step writes one.
    /// Trains nothing and writes nothing: the report has what the layers would do.
    bool summary = false;
    std::function<void(const Epoch&)> on_epoch;
};

struct TrainedClass {
    std::string name;
    std::uint64_t tested = 0;   ///< Held-out samples or points.
    std::optional<double> iou;  ///< If any of those has this class or got this label.
};

struct TrainReport {
    Report report;
    std::string notation;
    ModelInfo model;
    std::size_t samples = 0;  ///< In an epoch.
    std::size_t epochs = 0;
    std::size_t batch = 0;
    std::size_t steps = 0;
    std::size_t resumed_steps = 0;             ///< Those that an earlier run had taken.
    std::optional<double> samples_per_second;  ///< Of this run's steps but the first, which compiles kernels.
    std::vector<LayerSummary> layers;          ///< Of a summary: the mean of up to 64 samples.

    std::optional<double> accuracy;  ///< On what was held out.
    std::optional<double> mean_iou;
    std::vector<TrainedClass> classes;
    std::vector<std::string> held_out;  ///< What was held out, in words: a line for each part.

    /// The rest is a classifier's. This goes from one look at each sample to all the folds.
    std::vector<double> accuracy_by_folds;
    std::optional<double> tests_per_second;       ///< Looks, with their voxelising and rule books.
    std::vector<std::filesystem::path> left_out;  ///< Files that could not be used; warnings say why.
};

/// Learns a classifier from a folder of classes, or a segmenter from labelled point files, and writes the
/// job's one output, a .safetensors file. A run that was stopped goes on from the checkpoint beside it,
/// unless the job says `redo`.
POINTCL_API TrainReport train(const Job& job, const TrainOptions& options = {});

}  // namespace pointcl::survey
