#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <pointcl/device.hpp>
#include <pointcl/export.hpp>
#include <pointcl/sites.hpp>

/// Trained networks, as safetensors files hold them. See docs/models.md.
namespace pointcl {

enum class Task { classification, part_segmentation, semantic_segmentation };

/// What EdgePC's shortcuts replace in one layer: a sampling level of PointNet++, or an edge stage of DGCNN.
struct Approximation {
    bool morton_sampling = false;    ///< PointNet++: in place of farthest points.
    bool morton_upsampling = false;  ///< PointNet++: on the way back. It needs `morton_sampling`.
    /// If not 0, neighbours come from this many points on the curve, and from no fewer than the layer's k.
    /// In DGCNN the curve and the distances are those of the positions, whatever the stage.
    std::size_t window = 0;
    bool shifted = false;  ///< The window also covers a second, shifted order.
    bool reuse = false;    ///< DGCNN: the graph of the stage before.
    bool sorted = false;   ///< Neighbours are gathered in ascending order. It changes no result.

    friend bool operator==(const Approximation&, const Approximation&) = default;
};

/// Three of a network's input channels.
enum class InputChannels {
    position,  ///< In the unit ball, or in the block.
    normal,
    colour,         ///< From 0 to 1.
    room_position,  ///< From 0 to 1 across the whole input.
};

/// How a cloud becomes a network's input.
struct Preprocessing {
    static constexpr std::size_t max_points = 1 << 20;

    std::size_t points = 0;               ///< In one pass.
    std::vector<InputChannels> channels;  ///< Empty if the file does not say and its width is no usual one.
    /// The side of the full-height columns that a scan is cut into, in metres. With 0 the input is one
    /// shape, which is centred and scaled into the unit ball.
    double block_size = 0;
    double block_stride = 0;
    /// x and y count from half a block past the block's least point, and not from the column's centre.
    bool centre_on_points = false;
};

/// A kind of shape that a part segmenter knows.
struct Category {
    std::string name;
    std::vector<int> parts;  ///< The classes that compete for its points.
};

/// One of PointNet++'s levels, with a radius and a k for each of its scales.
struct SamplingLevel {
    std::size_t centres = 0;
    std::vector<double> radii;
    std::vector<int> k;
};

enum class SparseSource {
    shape,    ///< A mesh or a cloud, centred and scaled.
    scene,    ///< A scan, in voxels of a fixed size.
    strokes,  ///< A pen's paths in space and time.
    frames,   ///< The differences of a film's frames.
};

enum class Rotation { none, any, about_y, about_z };

/// How a file becomes a sparse network's sites and features.
struct SparseInput {
    SparseSource source = SparseSource::scene;
    SiteGrid grid;
    double scale = 0;                   ///< A shape or a drawing is this many sites across.
    double voxel_size = 0;              ///< A scene's, in metres.
    double threshold = 0;               ///< Of the differences of frames, as a share of full brightness.
    std::string axes = "x,y,z";         ///< The input's axes that become a scene's coordinates.
    std::vector<std::string> features;  ///< A scene's, by the names in docs/segmenters.md.
    /// For each class, its values in a file, such as ASPRS codes; the first is written. May be empty.
    std::vector<std::vector<int>> codes;
    Rotation rotation =
        Rotation::none;  ///< How a shape or a drawing is turned, in training and for each vote.
};

struct ModelInfo {
    std::string architecture;  ///< "pointnet2", "dgcnn" or "sparse".
    Task task = Task::classification;
    std::size_t input_channels = 0;
    std::size_t layers = 0;            ///< Those that take an Approximation.
    std::vector<std::string> classes;  ///< A name for each output; its number where none is known.
    std::vector<Category> categories;
    Preprocessing preprocessing;
    std::vector<Approximation> approximations;  ///< Those that the file asks for, one a layer, or none.
    std::optional<SparseInput> sparse;          ///< A sparse network's, in place of `preprocessing`.
    /// Names of the outputs that come before the classes' and are no scores, such as Smart-Tree's radius.
    std::vector<std::string> values;
    std::vector<SamplingLevel> levels;  ///< PointNet++'s, without a last one that groups all points.
    int k = 0;                          ///< DGCNN's, which counts the point itself.
    std::size_t graph_channel = 0;      ///< The first of the three channels of DGCNN's first graph.
};

/// A network's layers and weights on the host. Copies share them.
class POINTCL_API Model {
public:
    /// Reads a safetensors file. A pickle is refused, and never run.
    explicit Model(const std::filesystem::path& file);

    /// The same from a file's bytes, which it does not keep.
    static Model from_bytes(std::string_view bytes);

    [[nodiscard]] const ModelInfo& info() const;

    /// Writes a sparse model by rename.
    void save(const std::filesystem::path& file) const;
    [[nodiscard]] std::string bytes() const;  ///< What `save` writes.

private:
    friend detail::Access;
    struct Impl;
    explicit Model(std::shared_ptr<const Impl> impl) : impl_(std::move(impl)) {}
    std::shared_ptr<const Impl> impl_;
};

/// An Approximation for each layer, from "exact", from "edgepc" (the paper's choice), or from a list such as
/// "1:sample+upsample+window=64+shifted,2:window".
POINTCL_API std::vector<Approximation> parse_approximations(const Model& model, std::string_view text);

}  // namespace pointcl
