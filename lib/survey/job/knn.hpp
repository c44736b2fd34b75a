#pragma once

#include "survey/job/run.hpp"

/// What the jobs that write tables of neighbours share.
namespace pointcl::survey {

/// Such a job as a Run takes it: its input holds the queries, and its outputs are the tables.
struct NeighborJob {
    /// Refuses a k that is not from 1 to `most`.
    NeighborJob(const Job& given, const KnnFiles& files, std::string description, int k, int most = max_k);

    Job job;
    Operation operation;
};

/// Writes the tables of a whole input: its indices, and its distances if there are any.
void write_neighbors(Run& run, const std::vector<Array>& tables);

/// Throws unless the path can be that of an array.
void require_npy(const Path& path, std::string_view contents);

}  // namespace pointcl::survey
