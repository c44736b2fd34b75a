#pragma once

#include <pointcl/sdf_job.hpp>

#include "survey/job/run.hpp"

namespace pointcl::survey {

/// The outputs of a signed-distance job that hold bare arrays.
struct ArrayPaths {
    struct Npy {
        Path path;
        std::size_t column;
    };
    std::vector<Npy> npy;
    std::vector<Path> vti;
};

/// Takes them out of the job's outputs, and adds the options' own. Throws if one cannot be written.
ArrayPaths take_array_paths(Job& job, const SdfJobOptions& options, const Columns& columns);

class ArrayFiles {
public:
    /// `shape` is that of the samples.
    ArrayFiles(Run& run, const ArrayPaths& paths, const Shape& shape);

    /// The next rows of the .npy files.
    void add(const Columns& columns);
    /// All of a grid, for the .vti files.
    void add_image(const Grid& grid, const Columns& columns);
    void commit();

private:
    Run& run_;
    const ArrayPaths& paths_;
    std::vector<io::OutputFile> npy_;
    std::vector<io::OutputFile> vti_;
};

}  // namespace pointcl::survey
