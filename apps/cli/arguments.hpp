#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <pointcl/io.hpp>
#include <pointcl/picture.hpp>
#include <pointcl/pointcl.hpp>
#include <pointcl/simulate.hpp>

namespace cli {

using Path = std::filesystem::path;

class Run;

/// All that a command line can say. Each command reads the members that it offers.
struct Arguments {
    void (*command)(Run&) = nullptr;

    bool json = false;
    bool quiet = false;
    std::string device;
    std::size_t memory_limit = 0;

    std::vector<Path> inputs;
    pointcl::io::ReadOptions read;
    std::string unit;

    std::vector<Path> outputs;
    Path out_dir;
    pointcl::io::WriteOptions write;
    std::string field;
    pointcl::survey::PictureOptions picture;

    bool check = false;
    pointcl::survey::SimulateOptions simulate;
    pointcl::DensityOptions density;
    pointcl::KnnOptions knn;
    Path queries;
    Path indices;
    Path distances;
};

/// Fills `arguments`, or prints help or a usage error and returns the exit status.
std::optional<int> parse_arguments(int argc, char** argv, Arguments& arguments);

}  // namespace cli
