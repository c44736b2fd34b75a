#pragma once

#include <pointcl/train_job.hpp>

#include "pipelines/shapes/collection.hpp"

namespace pointcl::survey {

/// The files in the class folders of the run's inputs that the training uses. Held-out ones are Split::test.
std::vector<FoundFile> files_to_read(Run& run, const TrainOptions& options);

/// Which entries of a collection are learnt from, and which are held out.
struct Division {
    /// Warns of the files that cannot be used, and throws if that leaves a class without any.
    Division(Run& run, const TrainOptions& options, const std::vector<Collection::Entry>& entries);

    std::vector<std::string> classes;  ///< In the order of their names.
    std::vector<std::int32_t> labels;  ///< For each entry that is used.
    std::vector<std::size_t> training;
    std::vector<std::size_t> test;
    std::vector<Path> left_out;
    bool is_by_share = false;
};

}  // namespace pointcl::survey
