#pragma once

#include <cstddef>
#include <variant>

#include "nn/model/checkpoint.hpp"
#include "nn/model/layers.hpp"
#include "nn/model/metadata.hpp"

namespace pointcl::nn {

/// A network, and what its tensors tell of its use.
struct Recognised {
    std::variant<PointNet2Layers, DgcnnLayers> layers;
    Task task = Task::classification;
    std::size_t input_channels = 0;
    std::size_t classes = 0;
    std::size_t categories = 0;
};

/// By the tensor names of github.com/yanx27/Pointnet_Pointnet2_pytorch.
Recognised read_pointnet2(Checkpoint& checkpoint, const Metadata& metadata);

/// By the tensor names of github.com/antao97/dgcnn.pytorch.
Recognised read_dgcnn(Checkpoint& checkpoint, const Metadata& metadata);

/// Upstream's preprocessing and names, wherever the metadata gives no others. Leaves the approximations out.
ModelInfo describe(const Recognised& network, const Metadata& metadata);

/// By the layer description in the metadata.
Model read_sparse(Safetensors& file, const Metadata& metadata);

/// By the tensor names of github.com/uc-vision/smart-tree, after a prefix.
Model read_smart_tree(Safetensors& file, const std::string& prefix, Metadata metadata);

}  // namespace pointcl::nn
