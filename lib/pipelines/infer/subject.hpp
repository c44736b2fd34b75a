#pragma once

#include "pipelines/infer/plan.hpp"
#include "pipelines/infer/samples.hpp"
#include "survey/job/run.hpp"

namespace pointcl::survey {

/// What a job labels.
struct Subject {
    Cloud cloud;      ///< The input's points or vertices, as its file has them.
    Samples samples;  ///< On the network's axes. It lacks normals if the file does.
    /// Of a mesh, whose samples are spread over its triangles: where its vertices lie among them.
    std::vector<Vector3> vertices;

    [[nodiscard]] bool is_mesh() const { return !vertices.empty(); }
    [[nodiscard]] const std::vector<Vector3>& targets() const {
        return is_mesh() ? vertices : samples.positions;
    }
};

/// Reads the run's one input, and sets the run's units.
Subject read_subject(Run& run, const InferPlan& plan);

}  // namespace pointcl::survey
