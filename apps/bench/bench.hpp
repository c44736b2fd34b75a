#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include <pointcl/pointcl.hpp>

namespace bench {

using Work = std::function<void()>;
/// Does work, and returns the seconds of the part that counts.
using Trial = std::function<double()>;
using Coordinates = std::vector<double>;

/// One measurement beside what it is compared with.
struct Row {
    std::string name;
    double ours = 0;
    std::string other_name;
    double other = 0;  ///< 0 where there is nothing to compare with.
    std::string unit = "s";
};

struct Bench {
    pointcl::Context context;
    std::vector<std::filesystem::path> files;
    int repeats = 5;
    std::function<void(const Row&)> report;
    std::string python;  ///< The interpreter for peers that need one.
    std::string pdal;
    std::vector<std::filesystem::path> meshes;
    std::filesystem::path data;         ///< The folder of sample data, or empty.
    std::vector<std::string> networks;  ///< If any, only these run.
    std::size_t batch = 0;              ///< If not 0, it replaces the batch sizes of networks.
    bool with_peers = true;             ///< Of the suites gemm, networks, sampling and sparse.
    bool with_clblast = false;

    /// The least time of each. They take turns, so that a noisy machine slows them alike.
    [[nodiscard]] std::vector<double> race(const std::vector<Work>& contestants) const;
    [[nodiscard]] std::vector<double> race_trials(const std::vector<Trial>& contestants) const;

    /// What a peer gets: as many threads as a CPU device has, and beside any other, all cores.
    [[nodiscard]] unsigned peer_threads() const;

    /// Whether `python` has a module. If not, it notes what is skipped.
    [[nodiscard]] bool has_module(const std::string& name, const std::string& skipped) const;

    /// From host points to host values, the index included.
    void density(std::span<const double> xyz, std::span<float> values,
                 const pointcl::DensityOptions& options = {}) const;

    /// Throws unless a sample of these densities (k = 10) equals the double-precision reference.
    void require_right_density(std::span<const double> xyz, std::span<const float> values) const;
};

double seconds_of(const Work& work);

/// Repeats a short trial, since its first run after another contestant meets cold caches and sleeping
/// threads.
double least_in_burst(const Trial& trial);
Trial in_bursts(const Work& work);

/// Throws if there is a fault: a wrong answer has no time.
void require_no_fault(const std::string& fault);

/// The peers cannot take invalid points.
Coordinates valid_points_of(const std::filesystem::path& file);

Coordinates simulated_scan(std::size_t points);

void scans_suite(const Bench& bench);
void floors_suite(const Bench& bench);
void open3d_suite(const Bench& bench);
void pdal_suite(const Bench& bench);
void large_suite(const Bench& bench);
void live_suite(const Bench& bench);
void paper_suite(const Bench& bench);
void scaling_suite(const Bench& bench);
void hard_suite(const Bench& bench);
void sort_suite(const Bench& bench);
void sdf_suite(const Bench& bench);
void convex_suite(const Bench& bench);
void gemm_suite(const Bench& bench);
void networks_suite(const Bench& bench);
void sampling_suite(const Bench& bench);
void edgepc_suite(const Bench& bench);
void sparse_suite(const Bench& bench);
void race_sparse_layers(const Bench& bench);  ///< A part of it.
void program_suite(const Bench& bench);

}  // namespace bench
