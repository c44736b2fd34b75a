#pragma once

#include <pointcl/train_job.hpp>

#include "pipelines/shapes/sample.hpp"

namespace pointcl::survey {

/// Throws unless a classifier can look at a sample that often.
void check_folds(std::size_t folds, std::string_view what);

/// The classes' probabilities for each sample in turn, from one look at them all.
std::vector<double> look_at(const Context& context, const Network& network, const SparseInput& input,
                            const SharedSamples& samples, std::size_t fold);

struct Classified {
    Cloud cloud;  ///< The file's points, vertices or positions of the pen. A film has one point.
    std::vector<double> probabilities;
};

/// Reads the run's one input, and gives what a sparse classifier's test would find for it in that many folds.
Classified classify_input(Run& run, const Model& model, const NetworkOptions& network, const Axes& axes,
                          std::size_t votes = default_folds);

}  // namespace pointcl::survey
