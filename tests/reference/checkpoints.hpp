#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

/// Seeded networks with the tensor names of the upstream checkpoints, for tests and the benchmark.
namespace reference {

using Widths = std::vector<std::size_t>;

struct NetworkDesign {
    enum class Family { pointnet2, dgcnn };
    enum class Task { classes, parts, scene };
    struct Scale {
        double radius = 0;
        std::size_t k = 0;
        Widths widths;
    };
    struct Level {
        std::size_t centres = 0;
        std::vector<Scale> scales;  ///< More than one makes it a multi-scale level.
    };

    Family family = Family::pointnet2;
    Task task = Task::classes;
    std::size_t channels = 3;
    std::size_t categories = 0;

    // PointNet++
    std::vector<Level> levels;
    std::vector<Widths> propagation;  ///< fp1 first.

    // DGCNN
    std::size_t k = 0;
    std::size_t graph_channel = 0;
    Widths transform;  ///< Two edge blocks, a point block and two linear layers; or none.
    std::vector<Widths> stages;
    std::size_t category_width = 0;

    Widths global;  ///< The group-all level, or DGCNN's one block before the pooling.
    Widths head;    ///< The last is the number of classes.
};

/// pointnet2_cls_ssg, pointnet2_cls_msg, pointnet2_part_msg, pointnet2_sem, dgcnn_cls, dgcnn_part, dgcnn_sem.
const std::map<std::string, NetworkDesign>& upstream_designs();

struct Tensor {
    Widths shape;
    std::vector<float> values;
};

using Tensors = std::map<std::string, Tensor>;

/// Some batch norms get negative scales, as in trained networks. DGCNN's are under both of their names.
Tensors seeded_tensors(const NetworkDesign& design, unsigned seed = 1);

/// The JSON that tells what the design's tensors cannot.
std::string metadata_of(const NetworkDesign& design);

/// The bytes of a file. `metadata` is JSON for the key "pointcl", on one line, or empty.
std::string to_safetensors(const Tensors& tensors, std::string_view metadata = {});

/// The bytes of a file with any header.
std::string with_header(std::string_view header, std::string_view data = {});

}  // namespace reference
