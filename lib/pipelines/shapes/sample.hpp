#pragma once

#include <memory>
#include <variant>
#include <vector>

#include <pointcl/model.hpp>
#include <pointcl/voxels.hpp>

#include "pipelines/infer/plan.hpp"
#include "survey/job/run.hpp"

/// What a sparse classifier keeps of a file. docs/training.md has the files' forms.
namespace pointcl::survey {

/// Paths in x, y and time. The longer side of the picture, and the time, run from -0.5 to 0.5.
using Drawing = std::vector<Polyline>;

/// The differences of a film's frames, on the model's grid.
struct Changes {
    std::size_t channels = 0;
    std::vector<std::int32_t> coordinates;
    std::vector<float> features;
};

/// A mesh fills the ball of diameter 1 around the origin. One without triangles is a cloud.
using Sample = std::variant<Mesh, Drawing, Changes>;
using SharedSamples = std::vector<std::shared_ptr<const Sample>>;

/// What a file seems to hold.
struct SampleKind {
    SparseSource source = SparseSource::shape;
    std::size_t dimensions = 3;
    std::size_t channels = 1;

    friend auto operator<=>(const SampleKind&, const SampleKind&) = default;
};

/// A file of a run. The errors and warnings of its readers name it.
struct SampleFile {
    Run& run;
    const Input& input;
    Cloud* rows = nullptr;  ///< If set, it gets the file's points, vertices or pen positions as they are.

    [[nodiscard]] const Path& path() const { return input.path; }
    [[nodiscard]] std::string format() const;  ///< In lower case, without the dot.
    [[nodiscard]] io::ReadOptions read_options() const;
    [[nodiscard]] Cloud read_points(const io::ReadOptions& options) const;

    [[noreturn]] void refuse(const std::string& reason) const;
    void warn(const std::string& message) const;
};

Sample read_sample(const SampleFile& file, const ModelInfo& model, const Axes& axes = {});

Mesh read_shape(const SampleFile& file, double scale, const Axes& axes);

/// Whether a header, or the caller's names for the columns, has a column of strokes.
bool names_strokes(const SampleFile& file);
Drawing read_drawing(const SampleFile& file);

/// From 0 to 1, as [T, H, W, C] or [T, D, H, W, C].
io::FloatArray as_film(const SampleFile& file, io::FloatArray array);
Changes read_changes(const SampleFile& file, const ModelInfo& model);

}  // namespace pointcl::survey
