#pragma once

#include <pointcl/sdf_job.hpp>

#include "survey/job/run.hpp"

namespace pointcl::survey {

/// A scene in lengths, ready on the job's device.
struct PlacedMeshes {
    pointcl::Scene scene;
    Box box;  ///< Of the posed triangles.
    std::vector<MeshReport> reports;
};

/// The meshes and poses of a job, as their files give them. A file that is named twice is read once.
class MeshFiles {
public:
    MeshFiles(Run& run, const SdfJobOptions& options);

    /// About the most that they take, until the job ends.
    [[nodiscard]] std::size_t bytes() const;

    /// Warns of what is wrong with each mesh. The run's units must be set.
    [[nodiscard]] PlacedMeshes place() &&;

private:
    struct Body {
        Path path;
        Mesh mesh;
        Box box;
        std::optional<Surface> surface;
        MeshReport report;
    };
    struct Copy {
        Body* body;
        Pose pose;
    };

    Body read(const Path& path);
    void prepare(Body& body);

    Run& run_;
    const SdfJobOptions& options_;
    std::map<Path, Body> bodies_;
    std::vector<Copy> copies_;
};

}  // namespace pointcl::survey
