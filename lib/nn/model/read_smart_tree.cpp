#include "nn/model/architectures.hpp"
#include "nn/model/json.hpp"

/// Smart-Tree's checkpoint has no metadata, so this writes the layer description that it would hold.
namespace pointcl::nn {
namespace {

constexpr double smart_tree_eps = 1e-4;
constexpr int max_levels = 16;

class SmartTree {
public:
    explicit SmartTree(const Checkpoint& checkpoint) : checkpoint_(checkpoint) {}

    Json layers() && {
        const std::string features = level("UNet.", step("linear", "input_conv", 0, "input"), 1);
        layers_.push_back({{"type", "join"},
                           {"name", "outputs"},
                           {"from",
                            {head("radius_head", features), head("direction_head", features),
                             head("class_head", features)}}});
        return std::move(layers_);
    }

private:
    /// A convolution, its batch norm and a ReLU. Each of these returns the name of its result.
    std::string step(const char* type, const std::string& block, int index, const std::string& from) {
        const std::string stem = block + ".sequence.";
        layers_.push_back({{"type", type},
                           {"name", stem + std::to_string(index)},
                           {"from", from},
                           {"norm", stem + std::to_string(index + 1)},
                           {"relu", true}});
        return layers_.back()["name"];
    }

    std::string residual(const std::string& block, const std::string& from) {
        std::string shortcut = from;
        if (checkpoint_.has(block + ".identity.")) {
            shortcut = block + ".identity.0";
            layers_.push_back({{"type", "linear"}, {"name", shortcut}, {"from", from}});
        }
        std::string result = step("submanifold", block, 3, step("submanifold", block, 0, from));
        layers_.back()["add"] = shortcut;
        return result;
    }

    std::string level(const std::string& stem, const std::string& from, int depth) {
        std::string skip = residual(stem + "Head", from);
        if (!checkpoint_.has(stem + "U.") || depth == max_levels) return skip;
        const std::string down = step("convolution", stem + "Encode", 0, skip);
        layers_.back().update({{"stride", 2}, {"padding", 1}});
        const std::string up = step("inverse", stem + "Decode", 0, level(stem + "U.", down, depth + 1));
        layers_.push_back({{"type", "join"}, {"name", stem + "join"}, {"from", Json::array({skip, up})}});
        return residual(stem + "Tail", stem + "join");
    }

    std::string head(const std::string& block, const std::string& from) {
        const std::string hidden = step("linear", block, 3, step("linear", block, 0, from));
        layers_.push_back({{"type", "linear"}, {"name", block + ".sequence.6"}, {"from", hidden}});
        return layers_.back()["name"];
    }

    const Checkpoint& checkpoint_;
    Json layers_ = Json::array();
};

}  // namespace

Model read_smart_tree(Safetensors& file, const std::string& prefix, Metadata metadata) {
    const Checkpoint checkpoint(file, prefix, smart_tree_eps);
    const Json input{{"channels", 3},
                     {"voxel_size", 0.01},
                     {"axes", "z,y,x"},
                     {"features", Json::array({"tree_position"})}};
    metadata.sparse = Json{{"layout", "spconv"},
                           {"prefix", prefix},
                           {"input", input},
                           {"values", {"log_radius", "direction_x", "direction_y", "direction_z"}},
                           {"layers", SmartTree(checkpoint).layers()}}
                          .dump();
    if (!metadata.batch_norm_eps) metadata.batch_norm_eps = smart_tree_eps;
    if (metadata.classes.empty()) metadata.classes = {"wood", "foliage"};
    return read_sparse(file, metadata);
}

}  // namespace pointcl::nn
