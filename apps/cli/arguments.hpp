#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <pointcl/coverage.hpp>
#include <pointcl/infer_job.hpp>
#include <pointcl/offload.hpp>
#include <pointcl/sdf_job.hpp>
#include <pointcl/simulate.hpp>
#include <pointcl/survey.hpp>
#include <pointcl/train_job.hpp>
#include <pointcl/watch.hpp>

namespace cli {

using Path = std::filesystem::path;

class Run;

struct InferArguments {
    Path model;
    bool raw = false;
    bool profile = false;
    std::size_t top = 5;
    std::optional<std::string> approximations;
    pointcl::survey::InferJobOptions options;
};

struct OffloadArguments {
    Path model;  ///< The server's, or that of a stream's truth.
    pointcl::offload::ServerOptions server;
    pointcl::offload::ClientOptions client;
    std::optional<double> rate;
    double wait = 10;
};

/// All that a command line can say. Each command reads the members that it offers.
struct Arguments {
    void (*command)(Run&) = nullptr;

    bool json = false;
    bool quiet = false;
    pointcl::survey::Job job;

    bool check = false;
    bool tune = false;
    pointcl::survey::WatchOptions watch;
    pointcl::survey::SimulateOptions simulate;
    std::optional<std::size_t> drive_frames;
    pointcl::survey::DriveOptions drive;
    pointcl::DensityOptions density;
    pointcl::KnnOptions knn;
    pointcl::survey::KnnFiles knn_files;
    std::optional<pointcl::survey::WindowOptions> window;
    std::optional<double> ball;
    std::optional<std::vector<std::string>> features;  ///< Empty for all.
    std::size_t samples = 0;
    pointcl::survey::SampleOptions sample;
    pointcl::NormalOptions normals;
    pointcl::StatisticalOutlierOptions statistical;
    pointcl::RadiusOutlierOptions sparse;
    bool by_radius = false;
    pointcl::survey::OutlierAction outlier_action = pointcl::survey::OutlierAction::flag;
    std::vector<Path> references;
    double voxel_size = 0;
    Path regions;
    pointcl::survey::CoverageOptions coverage;
    pointcl::survey::SdfJobOptions sdf;
    InferArguments infer;
    pointcl::survey::TrainOptions train;
    OffloadArguments offload;
};

/// Fills `arguments`, or prints help or a usage error and returns the exit status.
std::optional<int> parse_arguments(int argc, char** argv, Arguments& arguments);

}  // namespace cli
